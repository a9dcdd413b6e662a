"""Figures that only some views need, worked out on a second worker so that a drag never waits for them."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from gradviz.viewmodel.worker import Worker

T = TypeVar("T")


class _Entry(NamedTuple):
    family: Hashable
    value: Any


def once(compute: Callable[[], T]) -> Iterator[T]:
    yield compute()


class Derived(QObject):
    arrived = Signal(object)  # the key

    def __init__(self, parent: QObject, worker: Worker, on_error: Callable[[Exception], None]) -> None:
        super().__init__(parent)
        self._worker, self._on_error = worker, on_error
        self._asked: dict[Hashable, Hashable] = {}
        self._known: dict[Hashable, _Entry] = {}
        self._noted: set[Hashable] = set()

    def note_keys(self) -> set[Hashable]:
        """A set that gains each key asked for until the next call, so that a view knows which arrivals concern it."""
        self._noted = set()
        return self._noted

    def get(self, key: Hashable, family: Hashable, inputs: Hashable, job: Callable[[], Iterator[T | None]]) -> T | None:
        """The job's latest result. Until it comes, the one before stands in if it is of the same family."""
        self._noted.add(key)
        if self._asked.get(key) != (family, inputs):
            self._asked[key] = (family, inputs)

            def arrived(value: T) -> None:
                self._known[key] = _Entry(family, value)
                self.arrived.emit(key)

            self._worker.submit(key, job(), arrived, self._on_error)
        entry = self._known.get(key)
        return entry.value if entry and entry.family == family else None

    def value(
        self, key: Hashable, family: Hashable, inputs: Hashable, compute: Callable[[], T], instant: bool
    ) -> T | None:
        """Worked out here and now where that is `instant`, and once for all who ask."""
        if instant and self._asked.get(key) != (family, inputs):
            self._worker.cancel(key)
            self._known[key], self._asked[key] = _Entry(family, compute()), (family, inputs)
        return self.get(key, family, inputs, lambda: once(compute))

    def forget(self) -> None:
        for key in self._asked:
            self._worker.cancel(key)
        self._asked, self._known = {}, {}

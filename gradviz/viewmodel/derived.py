"""Figures that only some views need, worked out on a second worker so that a drag never waits for them."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeVar

from gradviz.viewmodel.worker import Worker

T = TypeVar("T")


class _Entry(NamedTuple):
    family: Hashable
    inputs: Hashable
    value: Any


def once(compute: Callable[[], T]) -> Iterator[T]:
    yield compute()


class Derived:
    def __init__(self, worker: Worker, on_ready: Callable[[], None], on_error: Callable[[Exception], None]) -> None:
        self._worker, self._on_ready, self._on_error = worker, on_ready, on_error
        self._asked: dict[Hashable, Hashable] = {}
        self._known: dict[Hashable, _Entry] = {}

    def get(self, key: Hashable, family: Hashable, inputs: Hashable, job: Callable[[], Iterator[T | None]]) -> T | None:
        """The job's latest result. Until it comes, the one before stands in if it is of the same family."""
        if self._asked.get(key) != (family, inputs):
            self._asked[key] = (family, inputs)

            def arrived(value: T) -> None:
                self._known[key] = _Entry(family, inputs, value)
                self._on_ready()

            self._worker.submit(key, job(), arrived, self._on_error)
        entry = self._known.get(key)
        return entry.value if entry and entry.family == family else None

    def value(
        self, key: Hashable, family: Hashable, inputs: Hashable, compute: Callable[[], T], instant: bool
    ) -> T | None:
        """Worked out here and now where that is `instant`."""
        return compute() if instant else self.get(key, family, inputs, lambda: once(compute))

    def forget(self) -> None:
        for key in self._asked:
            self._worker.cancel(key)
        self._asked, self._known = {}, {}

"""Pictures are painted on the GUI thread, a step a turn of the event loop, and carried to a worker."""

import queue
from collections.abc import Callable, Generator, Iterator
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer

from gradviz.app.export.stage import OffscreenStage
from gradviz.engine.progress import Progress
from gradviz.viewmodel.tasks import Tasks

_WAITING = 2  # pictures; the painting pauses for a slower writer
_POLL_SECONDS = 0.02


class Conveyor(QObject):
    """It shuts the stage down, and goes, when its task ends in any way."""

    def __init__(
        self,
        tasks: Tasks,
        title: str,
        stage: OffscreenStage,
        steps: Generator[Any, None, None],
        count: int,
        write: Callable[[Iterator[Any]], Any],
        then: Callable[[Any], object],
    ) -> None:
        """`steps` yields `count` pictures among any number of Nones. `write` takes them on the worker."""
        super().__init__(tasks)
        self._tasks, self._stage, self._steps, self._count = tasks, stage, steps, count
        self._painted: queue.Queue[Any] = queue.Queue()
        self._timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._step)
        self._timer.start()
        self._task = tasks.run(title, lambda progress: write(self._pictures(progress)), then, "exporting")
        tasks.changed.connect(self._end_with_task)

    def _step(self) -> None:
        if self._painted.qsize() >= _WAITING:
            return
        try:
            if (picture := next(self._steps)) is not None:
                self._painted.put(picture)
        except StopIteration:
            self._timer.stop()
        except Exception as error:
            self._painted.put(error)

    def _pictures(self, progress: Progress) -> Iterator[Any]:
        done = 0
        while done < self._count:
            progress(done / self._count or -1)
            try:
                picture = self._painted.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if isinstance(picture, Exception):
                raise picture
            done += 1
            yield picture
        progress(1)

    def _end_with_task(self) -> None:
        if self._task not in self._tasks.running:
            self._tasks.changed.disconnect(self._end_with_task)
            self._timer.stop()
            self._steps.close()
            self._stage.shut_down()
            self.deleteLater()

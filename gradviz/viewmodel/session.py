"""The Qt model: it owns the experiment, keeps a snapshot of it up to date, and tells the views."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from gradviz.engine import drift, edits
from gradviz.engine.arrays import Array
from gradviz.engine.dataset import NoRowsError
from gradviz.engine.errors import InputError
from gradviz.engine.experiment import Experiment
from gradviz.engine.pictures.geometry import Rect
from gradviz.engine.plan import Plan
from gradviz.files.document import Document, Look, Scene
from gradviz.viewmodel.derived import Derived
from gradviz.viewmodel.develop import develop
from gradviz.viewmodel.editor import Editor
from gradviz.viewmodel.ghost import Ghost
from gradviz.viewmodel.moment import Moment
from gradviz.viewmodel.playback import Playback
from gradviz.viewmodel.repertoire import views_for
from gradviz.viewmodel.snapshot import Request, Snapshot
from gradviz.viewmodel.staging import is_sliced_at_cursor
from gradviz.viewmodel.worker import Worker

_log = logging.getLogger("gradviz")


class Session(QObject):
    redraw = Signal()  # at most once a turn of the event loop, whatever changed
    settings_changed = Signal()  # the experiment, the look or the snapshot: not the cursor
    probe_moved = Signal()
    failed = Signal(str)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.editor, self.playback = Editor(self, document), Playback(self)
        self._trainer, self._helper = Worker(self), Worker(self)
        self.derived = Derived(self, self._helper, self.report)
        self.look = Look()
        self.snapshot: Snapshot | None = None
        self.is_blank = False  # the table has no rows yet
        self.probe: Array | None = None  # weights under the mouse
        self.revealed: tuple[Plan, int] | None = None  # the quiz question whose answer is on show
        self.scenes_entered = 0  # views start afresh when this changes
        self.links_rates = True  # whether runs that share a rate keep doing so
        self.solo: str | None = None  # a view that fills the board
        self.ghost = Ghost(self)
        self._dragged: Experiment | None = None
        self._drag_plans: tuple[Plan, ...] = ()
        self._viewport: dict[str, Any] = {"aspect": 1.5, "window": None, "span": None}
        self._request: Request | None = None
        self._accepted: Experiment | None = None  # what the snapshot is of
        self._last_good: Experiment | None = None  # to go back to, should an edit prove impossible
        self._is_new_scene, self._is_closed = True, False
        self._moments: dict[int, Moment] = {}
        self._redraw_timer = QTimer(self, singleShot=True, interval=0)
        self._redraw_timer.timeout.connect(self.redraw)
        self.ghost.faded.connect(self.schedule_redraw)
        self.editor.scene_entered.connect(self._enter_scene)
        self.editor.changed.connect(self._settings_changed)
        self.playback.moved.connect(self._cursor_moved)
        self.playback.state_changed.connect(self._cursor_moved)

    def start(self) -> None:
        self.editor.go_to(self.editor.state.place)

    def close(self) -> None:
        """Stops every timer and thread. Safe to call twice."""
        self.playback.pause()
        for worker in (self._trainer, self._helper):
            worker.stop()
        self.ghost.hold(None)
        self._redraw_timer.stop()
        self._is_closed = True

    # What is shown

    @property
    def experiment(self) -> Experiment:
        return self._dragged or self.editor.scene.experiment

    @property
    def selected_index(self) -> int:
        return min(self.look.selected, len(self.experiment.runs) - 1)

    @property
    def plans(self) -> tuple[Plan, ...] | None:
        """The current experiment's, unless they are still to come."""
        if self._dragged:
            return self._drag_plans or None
        return self.snapshot.plans if self.snapshot and self.is_up_to_date else None

    @property
    def rate_group(self) -> list[int]:
        """The runs whose rate moves with the selected one's."""
        settled = self.editor.scene.experiment  # a drag that passes another run's rate must not pick it up
        return edits.sharing_rate(settled, self.selected_index) if self.links_rates else [self.selected_index]

    @property
    def views(self) -> tuple[str, ...]:
        return views_for(self.experiment, self.look, self.snapshot, self.solo)

    @property
    def is_training(self) -> bool:
        return not self._trainer.is_idle

    @property
    def is_up_to_date(self) -> bool:
        """Whether what is on show is of the current experiment."""
        return self._accepted is self.experiment

    @property
    def is_awaited(self) -> bool:
        """Whether the first picture of the current experiment is still to come."""
        return not self.is_up_to_date and self.is_training

    @property
    def is_settled(self) -> bool:
        """Whether the views show the final picture."""
        return self._trainer.is_idle and self._helper.is_idle and not self._redraw_timer.isActive()

    def updates_per_unit(self, plan: Plan) -> int:
        return plan.per_epoch if self.look.align == "epochs" else 1

    def moment(self, index: int) -> Moment:
        """A run at the cursor."""
        assert self.snapshot
        if index not in self._moments:
            update = self.playback.position * self.updates_per_unit(self.snapshot.runs[index].plan)
            self._moments[index] = Moment(self.snapshot, index, math.floor(update + 1e-6))
        return self._moments[index]

    @property
    def selected(self) -> Moment:
        assert self.snapshot
        return self.moment(self.snapshot.selected)

    @property
    def moments(self) -> list[Moment]:
        """The runs that are not hidden."""
        runs = self.snapshot.experiment.runs if self.snapshot else ()
        return [self.moment(index) for index, run in enumerate(runs) if run.visible]

    @property
    def moments_on_surface(self) -> list[Moment]:
        """Those that share the selected run's error surface."""
        return [moment for moment in self.moments if moment.problem is self.selected.problem]

    @property
    def is_quizzing(self) -> bool:
        """Whether the coming update's result must stay hidden."""
        return self.look.quiz and self.revealed != (self.selected.plan, self.selected.update)

    @property
    def is_dragging(self) -> bool:
        return self._dragged is not None

    def current_scene(self) -> Scene:
        """With the look and the cursor as they are now."""
        return self.editor.scene.but(look=self.look.but(cursor=self.playback.position, play_to=None))

    # Changes

    def edit(self, label: str, experiment: Experiment) -> None:
        """One step of undo. It is taken back, with a message, should the experiment prove impossible."""
        was_dragging, is_change = self.is_dragging, experiment != self.editor.scene.experiment
        if is_change and not was_dragging:
            self.ghost.hold(self.snapshot)
        self.ghost.let_fade()
        self._dragged = None
        self.editor.commit_scene(label, self.editor.scene.but(experiment=experiment))
        if was_dragging and not is_change:
            self._settings_changed()

    def replace_scene(self, label: str, experiment: Experiment) -> None:
        """Another subject altogether, played from its start."""
        scene = self.editor.scene if self.editor.document.lesson else Scene(experiment)
        look = Look(log=self.look.log, align=self.look.align)
        self.editor.commit_scene(label, scene.but(experiment=experiment, look=look), enter=True)

    def add_run(self, label: str, experiment: Experiment) -> None:
        """The experiment's last run is new, and is selected."""
        self.look = self.look.but(selected=len(experiment.runs) - 1)
        self.edit(label, experiment)

    def take_advice(self, index: int) -> None:
        advice = self.snapshot.runs[index].advice if self.snapshot and self.plans else None
        if advice:
            # Partners that share a rate take the safe one together.
            shares = self.links_rates and set(advice.changes) == {"rate"}
            experiment = self.experiment
            for each in edits.sharing_rate(experiment, index) if shares else [index]:
                experiment = experiment.with_run(each, **advice.changes)
            self.edit(advice.offer.lower(), experiment)

    def undo(self) -> None:
        self._travel(self.editor.undo)

    def redo(self) -> None:
        self._travel(self.editor.redo)

    def _travel(self, move: Callable[[], None]) -> None:
        self._dragged = None
        self.ghost.hold(self.snapshot)
        self.ghost.let_fade()
        move()

    def drag(self, experiment: Experiment) -> None:
        """Show an experiment while the mouse moves; `edit` ends the drag."""
        if not self._dragged:
            self._drag_plans = self.plans or ()
            self.ghost.hold(self.snapshot)
        self._dragged = self.experiment if experiment == self.experiment else experiment
        self._ask()  # the views and the panels follow once the picture is there

    def keep_drag(self) -> None:
        if self._dragged:
            self.edit("the drag", self._dragged)

    def set_look(self, **changes: Any) -> None:
        old, playback = self.look, self.playback
        self.look = old.but(**changes)
        if self.look.align != old.align and self.snapshot:
            per_epoch = self.selected.plan.per_epoch
            position = playback.position / per_epoch if self.look.align == "epochs" else playback.position * per_epoch
            self._viewport["span"] = None
            self._measure_timeline()
            playback.cue(position)
        self._settings_changed()
        self.schedule_redraw()

    def set_solo(self, view: str | None) -> None:
        self.solo = view
        self._settings_changed()

    def set_viewport(self, **changes: float | Rect | tuple[float, float] | None) -> None:
        if any(self._viewport[key] != value for key, value in changes.items()):
            self._viewport |= changes
            self._ask()

    def set_probe(self, weights: Array | None) -> None:
        if weights is not None or self.probe is not None:
            self.probe = weights
            self.probe_moved.emit()

    def reveal(self) -> None:
        if self.snapshot:
            self.revealed = (self.selected.plan, self.selected.update)
            self.schedule_redraw()

    def seek_update(self, moment: Moment, update: int) -> None:
        self.playback.seek(update / self.updates_per_unit(moment.plan))

    def schedule_redraw(self) -> None:
        if not (self._is_closed or self._redraw_timer.isActive()):
            self._redraw_timer.start()

    def report(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            _log.error("unexpected error", exc_info=error)
        known = isinstance(error, InputError)
        self.failed.emit(
            str(error) if known else f"Something went wrong ({type(error).__name__}: {error}). Your work is safe."
        )

    # Keeping the snapshot up to date

    def _enter_scene(self) -> None:
        self.look, self.solo, self._dragged, self.probe = self.editor.scene.look, None, None, None
        self.ghost.hold(None)
        self._viewport |= {"window": None, "span": None}
        self._is_new_scene, self._request = True, None
        self._trainer.cancel("snapshot")
        self.derived.forget()
        self.playback.pause()

    def _settings_changed(self) -> None:
        self._ask()
        self.settings_changed.emit()
        if not self.is_awaited:  # or the old picture would be drawn again, in the new one's way
            self.schedule_redraw()

    def _cursor_moved(self) -> None:
        self._moments = {}
        asked = self._request
        if self._surface_follows_cursor:
            self._ask()
        if self._request is asked:  # otherwise the new surface brings the redraw
            self.schedule_redraw()

    @property
    def _surface_follows_cursor(self) -> bool:
        problem = self.snapshot.plans[self.snapshot.selected].problem if self.snapshot else None
        return problem is not None and (drift.is_moving(problem) or is_sliced_at_cursor(problem, self.look))

    def _ask(self) -> None:
        source = experiment = self.experiment
        is_dragging, follows = self._dragged is not None, self._surface_follows_cursor and not self._is_new_scene
        if is_dragging and len(self._drag_plans) == len(experiment.runs):
            moves_points = bool(
                experiment.data and experiment.data.table and experiment.data != self.editor.scene.experiment.data
            )
            experiment = edits.held_still(experiment, self._drag_plans, moves_points)
        request = Request(
            experiment=experiment,
            look=self.look,
            views=frozenset(self.views),
            update=self.selected.update if follows else 0,
            dragging=is_dragging,
            hurried=is_dragging or (follows and self.playback.is_playing),
            keep_frame=not self._is_new_scene,
            **self._viewport,
        )
        if source == self._accepted and not self._is_new_scene:
            self._accepted = source
        if self._request is None or request != replace(self._request, keep_frame=request.keep_frame):
            self._request = request
            self._trainer.submit(
                "snapshot",
                self._developed(request),
                lambda snapshot: self._arrived(snapshot, source),
                lambda error: self._refused(error, source),
            )

    def _developed(self, request: Request) -> Iterator[Snapshot | None]:
        yield from develop(request, self.snapshot)  # read on the worker, when the job begins

    def _arrived(self, snapshot: Snapshot | None, source: Experiment) -> None:
        before, accepted = self.snapshot, self._accepted
        self.snapshot, self.is_blank, self._moments = snapshot, snapshot is None, {}
        self._accepted = self.experiment if source == self.experiment else source
        if source == self.editor.scene.experiment:
            self._last_good = self.editor.scene.experiment
        same_runs = before and snapshot and (before.runs, before.selected) == (snapshot.runs, snapshot.selected)
        self.schedule_redraw()
        if same_runs and accepted is self._accepted and not self._is_new_scene:  # only the scenery is new
            return
        self._measure_timeline()
        if self._is_new_scene:
            self._is_new_scene = False
            self.scenes_entered += 1
            self.playback.cue(self.look.cursor or 0.0)
            if snapshot and (self.look.cursor is None or self.look.play_to is not None):
                self.playback.resume(math.inf if self.look.play_to is None else self.look.play_to)
            elif not snapshot:
                self.playback.cue(math.inf)  # drawn points show their outcome at once
        self._settings_changed()

    def _refused(self, error: Exception, source: Experiment) -> None:
        if isinstance(error, NoRowsError):
            self.playback.pause()
            self._arrived(None, source)
            return
        self.report(error)
        if source != self.experiment or self._dragged or self.is_up_to_date:
            return
        if not (self._last_good and self.editor.retract_to(self._last_good)):
            # There is no edit to take back, as in a faulty scene. Another experiment's picture would mislead.
            self.playback.pause()
            self.snapshot, self.is_blank, self._accepted, self._moments = None, False, None, {}
            self._measure_timeline()
            self.settings_changed.emit()
            self.schedule_redraw()

    def _measure_timeline(self) -> None:
        self.playback.set_extent(*(self.snapshot.timeline(self.look.align) if self.snapshot else (0.0, 0.0, 1.0, 1.0)))

"""Gestures that several views share."""

from collections.abc import Callable

from gradviz.engine import edits
from gradviz.engine.arrays import Array
from gradviz.engine.experiment import Experiment
from gradviz.viewmodel.session import Session
from gradviz.views.kit.plot import Drag

REACH = 11  # pixels within which a press takes hold of something


def editing_drag(session: Session, label: str, edited: Callable[[Array], Experiment | None]) -> Drag:
    """Everything follows while the mouse moves, and the whole drag is one step of undo."""

    def move(point: Array) -> None:
        if session.editor.state is state and (experiment := edited(point)):
            session.drag(experiment)

    state = session.editor.state  # should a key change the document in mid-drag, the drag is over
    return Drag(move, lambda: session.edit(label, session.experiment))


def start_drag(session: Session, index: int, start_at: Callable[[Array], Array]) -> Drag | None:
    experiment, plans = session.experiment, session.plans
    if not plans:
        return None
    return editing_drag(
        session, "move the start", lambda point: edits.with_start(experiment, plans, index, start_at(point))
    )

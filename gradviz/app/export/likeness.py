"""A stage that shows what the window's board shows: the same dividers, zoom and camera."""

from collections.abc import Iterator
from copy import deepcopy

from gradviz.app.board import Board
from gradviz.app.export.stage import OffscreenStage, Size
from gradviz.views.kit.plot import Plot
from gradviz.views.surface_3d import Surface3D

_HEADLINE_ROOM = 70
_SMALLEST_ROOM = (560, 315)  # a small view gets space for all its words


def room_of(board: Board, view: str | None) -> Size:
    """The size on the screen of one view, or of the whole board with its headline."""
    if view is None:
        return board.width() + 16, board.height() + _HEADLINE_ROOM
    width, height = board.views[view].size().toTuple()
    growth = max(1.0, _SMALLEST_ROOM[0] / width, _SMALLEST_ROOM[1] / height)
    return round(width * growth), round(height * growth)


class Likeness(OffscreenStage):
    """Of the moment at which it is made, whatever the user does next."""

    def __init__(self, board: Board, view: str | None, size: Size) -> None:
        live, names = board.session, board.shown if view is None else (view,)
        scene = live.current_scene()
        scene = scene.but(look=scene.look.but(views=names))
        super().__init__(scene, size, board.look_style.theme, room_of(board, view), titled=view is None)
        self.position = live.playback.position
        self.session.upkeep.snapshot = live.snapshot  # so that nothing is trained again
        self.session.revealed = live.revealed
        self.board.layouts = deepcopy(board.layouts)
        views = [board.views[name] for name in names]
        self._cameras = {view.name: view.canvas.camera for view in views if isinstance(view, Surface3D)}
        self._zooms = [
            (view.name, place, plot.box.viewRange())
            for view in views
            for place, plot in enumerate(view.pictures)
            if isinstance(plot, Plot) and plot.is_zoomed
        ]

    def prepare(self) -> Iterator[None]:
        yield from super().prepare()
        for name, camera in self._cameras.items():
            if isinstance(view := self.board.views[name], Surface3D):
                view.canvas.look(camera)
        for name, place, (across, up) in self._zooms:
            if isinstance(plot := self.board.views[name].pictures[place], Plot):
                plot.is_zoomed = True
                plot.box.setRange(xRange=across, yRange=up, padding=0)
        yield from self.seek(self.position)

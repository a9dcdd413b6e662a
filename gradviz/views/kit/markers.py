"""Point markers."""

import math
from functools import lru_cache
from typing import NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QTransform


class Marker(NamedTuple):
    symbol: str
    size: float
    colour: str
    ring: float
    halo: str | None

    def paint(self, painter: QPainter, x: float, y: float) -> None:
        path = QTransform(self.size, 0, 0, self.size, x, y).map(Symbols[self.symbol])
        if self.halo:
            painter.strokePath(path, QPen(QColor(self.halo), self.ring + self.size / 5, j=Qt.PenJoinStyle.RoundJoin))
        if self.ring:
            painter.strokePath(path, QPen(QColor(self.colour), self.ring))
        else:
            painter.fillPath(path, QColor(self.colour))


@lru_cache(maxsize=256)
def stamp_of(marker: Marker, ratio: float) -> QPixmap:
    """Painted once, at so many device pixels to the pixel."""
    side = math.ceil((1.45 * marker.size + marker.ring + 2) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        marker.paint(painter, side / ratio / 2, side / ratio / 2)
    return pixmap

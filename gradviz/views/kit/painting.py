"""Painting shapes with QPainter: quickly on a screen, and as true lines and text in SVG and PDF."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter, QPen, QPolygonF

from gradviz.engine.arrays import Array
from gradviz.views.kit.lettering import Lettering
from gradviz.views.kit.mapping import Mapping
from gradviz.views.kit.markers import Marker, stamp_of
from gradviz.views.kit.polylines import on_screen, segments
from gradviz.views.kit.shapes import Area, Arrow, Dots, Faces, Key, Label, Raster, Shape, Stroke
from gradviz.views.kit.style import Style

_FEW = 4  # points, for which arrays cost more than they save
_SMOOTH = QPainter.RenderHint.Antialiasing
_THICK_INK = 14_000  # pixels of line; a longer one is a tangle, which hairlines show better and ten times sooner


def is_screen(painter: QPainter) -> bool:
    """Whether pixels made ahead of time will do."""
    return painter.paintEngine().type() == painter.paintEngine().Type.Raster


def _is_magnified(ratio: float) -> bool:
    """So far beyond the screen's own density that a hairline would fade."""
    return ratio > 1.6 * QGuiApplication.primaryScreen().devicePixelRatio()


def _polygon(points: Array) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
    return polygon


class Brush:
    """Paints shapes through one mapping."""

    def __init__(self, painter: QPainter, mapping: Mapping, style: Style) -> None:
        self.painter, self.mapping, self.style = painter, mapping, style
        self.bounds = QRectF(0, 0, mapping.width, mapping.height)
        self._surroundings = self.bounds.adjusted(-20, -20, 20, 20)
        self._on_screen = is_screen(painter)
        self._ratio = painter.deviceTransform().m11()
        self._hairline = 0.0 if self._on_screen and not _is_magnified(self._ratio) else 0.8
        lettering = Lettering(painter, mapping, style)
        self._painters: dict[type, Callable[[Any], None]] = {
            Stroke: self._stroke,
            Arrow: self._arrow,
            Area: self._area,
            Dots: self._dots,
            Faces: self._faces,
            Raster: self._raster,
            Label: lettering.label,
            Key: lettering.key,
        }

    def paint(self, shapes: Iterable[Shape]) -> None:
        for shape in sorted(shapes, key=lambda shape: isinstance(shape, Label | Key)):  # no line strikes out a word
            self.painter.setRenderHint(_SMOOTH)
            self.painter.setOpacity(shape.opacity)
            self._painters[type(shape)](shape)
        self.painter.setOpacity(1.0)

    def _stroke(self, shape: Stroke) -> None:
        if len(shape.points) > 1:
            self._line(self.mapping.to_pixels(shape.points), shape.colour, self.style.weight(shape.width), shape.dashed)

    def _line(self, pixels: Array, colour: str, width: float, dashed: bool = False) -> None:
        pixels = on_screen(pixels, self.mapping.width, self.mapping.height)
        pieces, painter = segments(pixels), self.painter
        if not len(pieces):
            return
        if len(pieces) > 64 and np.abs(pieces[:, 2:] - pieces[:, :2]).sum() > _THICK_INK * self.style.scale:
            width = 0.0
        pen = QPen(QColor(colour), width or self._hairline, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
        if dashed:
            pen.setDashPattern([4, 3])
        if (dashed and len(pieces) > 1) or not self._on_screen:
            painter.strokePath(pg.arrayToQPath(pixels[:, 0], pixels[:, 1], connect="finite"), pen)
            return
        # Qt joins the pieces of a wide line slowly, and draws them one by one quickly.
        if painter.opacity() == 1 and width and not dashed:
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(pieces))
        lines.ndarray()[:] = pieces
        painter.setPen(pen)
        painter.drawLines(*lines.drawargs())

    def _arrow(self, shape: Arrow) -> None:
        pixels, width = self.mapping.to_pixels(shape.points), self.style.weight(shape.width)
        tip, step = pixels[-1].copy(), pixels[-1] - pixels[-2]
        length = math.hypot(*step)
        if not 0.5 < length < math.inf:
            return
        back = step / length * min(0.8 * length, 4 + 2.6 * width)
        side = 0.45 * np.array([-back[1], back[0]])
        pixels[-1] = tip - back
        self._line(pixels, shape.colour, width)
        if self.bounds.contains(*tip):
            self._fill(np.array([tip, tip - back + side, tip - back - side]), shape.colour)

    def _area(self, shape: Area) -> None:
        pixels = self.mapping.to_pixels(shape.points)
        if len(pixels) > 2 and not np.isnan(pixels).any():
            self.painter.setRenderHint(_SMOOTH, shape.opacity == 1)  # a faint edge shows no steps
            self._fill(np.clip(pixels, -2e4, 2e4), shape.colour)

    def _fill(self, pixels: Array, colour: str) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawPolygon(_polygon(pixels))

    def _dots(self, shape: Dots) -> None:
        pixels, painter, style = self.mapping.to_pixels(shape.points.reshape(-1, 2)), self.painter, self.style
        halo = style.theme.paper if shape.halo else None
        marker = Marker(shape.symbol, shape.size * style.scale, shape.colour, style.weight(shape.ring), halo)
        if not self._on_screen or len(pixels) <= _FEW:
            for x, y in pixels.tolist():
                if math.isfinite(x + y) and self._surroundings.contains(x, y):
                    self._mark(marker, x, y)
            return
        pixels = pixels[np.abs(pixels[:, 0]) + np.abs(pixels[:, 1]) < 1e5]
        stamp, places = stamp_of(marker, self._ratio), PrimitiveArray(QPainter.PixmapFragment, 10)
        places.resize(len(pixels))
        places.ndarray()[:, :2] = pixels
        places.ndarray()[:, 2:] = (0, 0, stamp.width(), stamp.height(), 1 / self._ratio, 1 / self._ratio, 0, 1)
        painter.setRenderHint(_SMOOTH, False)
        if len(pixels):
            painter.drawPixmapFragments(*places.drawargs(), stamp)  # type: ignore[call-arg]

    def _mark(self, marker: Marker, x: float, y: float) -> None:
        if self._on_screen:
            stamp = stamp_of(marker, self._ratio)
            half = stamp.width() / self._ratio / 2
            self.painter.setRenderHint(_SMOOTH, False)
            self.painter.drawPixmap(QRectF(x - half, y - half, 2 * half, 2 * half), stamp, stamp.rect())
        else:
            marker.paint(self.painter, x, y)

    def _faces(self, shape: Faces) -> None:
        painter, polygon = self.painter, pg.functions.create_qpolygonf(shape.corners.shape[1])
        corners = pg.functions.ndarray_from_qpolygonf(polygon)
        # Smoothed edges leave seams between faces; a viewer that smooths anyway needs them outlined.
        painter.setRenderHint(_SMOOTH, False)
        painter.setPen(Qt.PenStyle.NoPen)
        for face, colour in zip(
            self.mapping.to_pixels(shape.corners), map(QColor, shape.colours.tolist()), strict=True
        ):
            corners[:] = face
            painter.setBrush(colour)
            if not self._on_screen:
                painter.setPen(QPen(colour, 0.5, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawConvexPolygon(polygon)

    def _raster(self, shape: Raster) -> None:
        pixels = np.ascontiguousarray(shape.pixels[::-1])
        rows, columns = pixels.shape
        (left, top), (right, bottom) = self.mapping.to_pixels(shape.rect.corners[[3, 1]]).tolist()
        if not (0 < right - left < 1e5 and 0 < bottom - top < 1e5):
            return
        across, down = (right - left) / (columns - 1) / 2, (bottom - top) / (rows - 1) / 2
        image = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_ARGB32)
        quickest = (
            QImage.Format.Format_RGB32 if pixels.min() >> 24 == 0xFF else QImage.Format.Format_ARGB32_Premultiplied
        )
        self.painter.setRenderHint(_SMOOTH, False)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        target = QRectF(QPointF(left - across, top - down), QPointF(right + across, bottom + down))
        self.painter.drawImage(target, image.convertToFormat(quickest))
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

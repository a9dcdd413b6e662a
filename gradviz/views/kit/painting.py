"""Painting shapes with QPainter: quickly on a screen, and as true lines and text in SVG and PDF."""

import math
from collections.abc import Iterable
from functools import lru_cache, singledispatchmethod

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QImage, QPainter, QPen, QPixmap, QPolygonF, QTransform

from gradviz.engine.arrays import Array
from gradviz.engine.pictures.geometry import Rect
from gradviz.views.kit.polylines import on_screen, segments
from gradviz.views.kit.shapes import Area, Arrow, Dots, Faces, Key, Label, Raster, Shape, Stroke
from gradviz.views.kit.style import Style, faded

_FAR = 1e12  # pixels
_THICK_INK = 14_000  # pixels of line; a longer one is a tangle, which hairlines show better and ten times sooner


class Mapping:
    """From a rectangle of a view's coordinates, with y up, to pixels. Without one, they are pixels already."""

    def __init__(self, rect: Rect | None, width: float, height: float) -> None:
        self.rect, self.width, self.height = rect, max(1.0, width), max(1.0, height)
        self._corner = np.array([rect.left, rect.top]) if rect else np.zeros(2)
        self._scale = np.array([self.width, -self.height]) / rect.size if rect else np.ones(2)

    def to_pixels(self, points: Array | tuple[float, float]) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            pixels = (points - self._corner) * self._scale
            if not (np.abs(pixels) > _FAR).any():
                return pixels
            # Drawn in along the line from the corner, so that a runaway keeps its direction.
            pixels = np.clip(pixels, -1e300, 1e300)
            return pixels / np.maximum(1, np.abs(pixels).max(axis=-1, keepdims=True) / _FAR)

    def from_pixels(self, pixels: Array) -> Array:
        return pixels / self._scale + self._corner


def blend(low: str, high: str, shares: Array, brightness: Array | float = 1.0) -> Array:
    """Opaque colours between two; transparent where the share is NaN."""
    one, other = (np.array(QColor(colour).getRgb()[:3]) for colour in (low, high))  # type: ignore[index]
    known = np.nan_to_num(shares)
    red, green, blue = (
        np.clip((a + known * (b - a)) * brightness, 0, 255).astype(np.uint32) for a, b in zip(one, other, strict=True)
    )
    return np.where(np.isnan(shares), 0, 0xFF000000 | red << 16 | green << 8 | blue).astype(np.uint32)


def tint(colours: list[str], which: Array, opacity: Array) -> Array:
    table = np.array([QColor(colour).rgb() & 0xFFFFFF for colour in colours], np.uint32)
    return table[which] | (opacity * 255).astype(np.uint32) << 24


def is_screen(painter: QPainter) -> bool:
    """Whether pixels made ahead of time will do."""
    return painter.paintEngine().type() == painter.paintEngine().Type.Raster


def _polygon(points: Array) -> QPolygonF:
    polygon = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = points
    return polygon


def _marker(painter: QPainter, symbol: str, size: float, colour: str, ring: float, halo: str | None) -> None:
    path = QTransform.fromScale(size, size).map(Symbols[symbol])
    if halo:
        painter.strokePath(path, QPen(QColor(halo), ring + size / 5, j=Qt.PenJoinStyle.RoundJoin))
    if ring:
        painter.strokePath(path, QPen(QColor(colour), ring))
    else:
        painter.fillPath(path, QColor(colour))


@lru_cache(maxsize=256)
def _marker_pixmap(symbol: str, size: float, colour: str, ring: float, halo: str | None, ratio: float) -> QPixmap:
    side = math.ceil((1.45 * size + ring + 2) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        _marker(painter, symbol, size, colour, ring, halo)
    return pixmap


def _shortened(text: str, metrics: QFontMetricsF, room: float) -> str:
    """A name gives way before the figures that follow it."""
    if metrics.horizontalAdvance(text) <= room:
        return text
    name, colon, figures = text.rpartition(": ")
    left = room - metrics.horizontalAdvance(colon + figures)
    if left < 2.5 * metrics.height():
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    return metrics.elidedText(name, Qt.TextElideMode.ElideRight, left) + colon + figures


class Brush:
    """Paints shapes through one mapping."""

    def __init__(self, painter: QPainter, mapping: Mapping, style: Style) -> None:
        self.painter, self.mapping, self.style = painter, mapping, style
        self.bounds = QRectF(0, 0, mapping.width, mapping.height)
        self._on_screen = is_screen(painter)
        self._ratio = painter.deviceTransform().m11()
        self._labelled: list[QRectF] = []

    def paint(self, shapes: Iterable[Shape]) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape in shapes:
            self.painter.setOpacity(shape.opacity)
            self._paint(shape)
        self.painter.setOpacity(1.0)

    @singledispatchmethod
    def _paint(self, shape: Shape) -> None:
        raise NotImplementedError

    def _weight(self, width: float) -> float:
        return width * self.style.scale * self.style.theme.boldness

    @_paint.register
    def _stroke(self, shape: Stroke) -> None:
        if len(shape.points) > 1:
            self._line(self.mapping.to_pixels(shape.points), shape.colour, self._weight(shape.width), shape.dashed)

    def _line(self, pixels: Array, colour: str, width: float, dashed: bool = False) -> None:
        pixels = on_screen(pixels, self.mapping.width, self.mapping.height)
        pieces, painter = segments(pixels), self.painter
        if not len(pieces):
            return
        if len(pieces) > 64 and np.abs(pieces[:, 2:] - pieces[:, :2]).sum() > _THICK_INK * self.style.scale:
            width = 0.0
        is_magnified = self._ratio > 1.6 * QGuiApplication.primaryScreen().devicePixelRatio()  # a hairline would fade
        pen = QPen(QColor(colour), width or (0.0 if self._on_screen and not is_magnified else 0.8))
        if dashed or not self._on_screen:
            pen.setDashPattern([4, 3] if dashed else [])
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(pg.arrayToQPath(pixels[:, 0], pixels[:, 1], connect="finite"), pen)
            return
        # Qt joins the pieces of a wide line slowly, and draws them one by one quickly.
        pen.setCapStyle(Qt.PenCapStyle.SquareCap if painter.opacity() == 1 and width else Qt.PenCapStyle.FlatCap)
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(pieces))
        lines.ndarray()[:] = pieces
        painter.setPen(pen)
        painter.drawLines(*lines.drawargs())

    @_paint.register
    def _arrow(self, shape: Arrow) -> None:
        pixels, width = self.mapping.to_pixels(shape.points), self._weight(shape.width)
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

    @_paint.register
    def _area(self, shape: Area) -> None:
        pixels = self.mapping.to_pixels(shape.points)
        if len(pixels) > 2 and not np.isnan(pixels).any():
            self._fill(np.clip(pixels, -2e4, 2e4), shape.colour)

    def _fill(self, pixels: Array, colour: str) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        self.painter.drawPolygon(_polygon(pixels))

    @_paint.register
    def _dots(self, shape: Dots) -> None:
        pixels, painter = self.mapping.to_pixels(np.reshape(shape.points, (-1, 2))), self.painter
        x, y = pixels[:, 0], pixels[:, 1]
        pixels = pixels[(x > -20) & (x < self.mapping.width + 20) & (y > -20) & (y < self.mapping.height + 20)]
        halo = self.style.theme.paper if shape.halo else None
        look = (shape.symbol, shape.size * self.style.scale, shape.colour, self._weight(shape.ring), halo)
        if len(pixels) <= 8 or not self._on_screen:
            for point in pixels.tolist():
                painter.translate(*point)
                _marker(painter, *look)
                painter.translate(-point[0], -point[1])
            return
        pixmap = _marker_pixmap(*look, self._ratio)
        stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
        stamps.resize(len(pixels))
        stamps.ndarray()[:, :2] = pixels
        stamps.ndarray()[:, 2:] = (0, 0, pixmap.width(), pixmap.height(), 1 / self._ratio, 1 / self._ratio, 0, 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*stamps.drawargs(), pixmap)  # type: ignore[call-arg]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    @_paint.register
    def _faces(self, shape: Faces) -> None:
        painter, polygon = self.painter, pg.functions.create_qpolygonf(shape.corners.shape[1])
        corners = pg.functions.ndarray_from_qpolygonf(polygon)
        # Smoothed edges leave seams between faces; a viewer that smooths anyway needs them outlined.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        for face, colour in zip(
            self.mapping.to_pixels(shape.corners), map(QColor, shape.colours.tolist()), strict=True
        ):
            corners[:] = face
            painter.setBrush(colour)
            if not self._on_screen:
                painter.setPen(QPen(colour, 0.5, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawConvexPolygon(polygon)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    @_paint.register
    def _raster(self, shape: Raster) -> None:
        pixels = np.ascontiguousarray(shape.pixels[::-1])
        rows, columns = pixels.shape
        (left, top), (right, bottom) = self.mapping.to_pixels(shape.rect.corners[[3, 1]]).tolist()
        if not (0 < right - left < 1e5 and 0 < bottom - top < 1e5):
            return
        across, down = (right - left) / (columns - 1) / 2, (bottom - top) / (rows - 1) / 2
        image = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_ARGB32)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        target = QRectF(QPointF(left - across, top - down), QPointF(right + across, bottom + down))
        self.painter.drawImage(target, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    @_paint.register
    def _label(self, shape: Label) -> None:
        x, y = self.mapping.to_pixels(shape.point).tolist()
        if not self.bounds.adjusted(-2, -2, 2, 2).contains(x, y):
            return
        font = self.style.font(shape.size, shape.bold)
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(shape.text, Qt.TextElideMode.ElideRight, self.mapping.width - 6)
        width, height = metrics.horizontalAdvance(text) + 4, metrics.height()
        x += shape.offset[0] * self.style.scale - shape.anchor[0] * width
        y += shape.offset[1] * self.style.scale - shape.anchor[1] * height
        box = QRectF(
            max(1, min(x, self.mapping.width - width - 1)), max(0, min(y, self.mapping.height - height)), width, height
        )
        if shape.yields and any(box.intersects(other) for other in self._labelled):
            return
        self._labelled.append(box)
        if shape.backed:
            self._patch(box, 0.8)
        self.painter.setFont(font)
        self.painter.setPen(QColor(shape.colour))
        self.painter.drawText(QPointF(box.left() + 2, box.top() + metrics.ascent()), text)

    def _patch(self, box: QRectF, opacity: float) -> None:
        self.painter.fillRect(box.toRect(), faded(self.style.theme.paper, opacity))

    @_paint.register
    def _key(self, shape: Key) -> None:
        font, painter, scale = self.style.font(0.92), self.painter, self.style.scale
        metrics = QFontMetricsF(font)
        line, indent = metrics.height() + scale, 22 * scale
        entries = shape.entries[: max(1, int((self.mapping.height - 8) / line))]
        room = self.mapping.width - indent - 16
        texts = [_shortened(entry.text, metrics, room) for entry in entries]
        if not texts:
            return
        # In steps, so that the box does not flicker with the figures in it.
        width = min(room, math.ceil(max(map(metrics.horizontalAdvance, texts)) / 12) * 12) + indent + 8
        left = 3 + shape.corner[0] * (self.mapping.width - width - 6)
        top = 3 + shape.corner[1] * (self.mapping.height - line * len(texts) - 10)
        self._labelled.append(QRectF(left, top, width, line * len(texts) + 4))
        self._patch(self._labelled[-1], 0.82)
        painter.setFont(font)
        for place, (entry, text) in enumerate(zip(entries, texts, strict=True)):
            middle = top + 2 + (place + 0.5) * line
            if entry.symbol in ("line", "dashes"):
                pen = QPen(
                    QColor(entry.colour), self._weight(2.6 if entry.symbol == "line" else 1.5), c=Qt.PenCapStyle.FlatCap
                )
                pen.setDashPattern([] if entry.symbol == "line" else [3, 2])
                painter.setPen(pen)
                painter.drawLine(QPointF(left + 4, middle), QPointF(left + indent - 2, middle))
            elif entry.symbol:
                painter.save()
                painter.translate(left + indent / 2 + 1, middle)
                _marker(painter, entry.symbol, 9 * scale, entry.colour, self._weight(entry.ring), None)
                painter.restore()
            painter.setPen(QColor(self.style.theme.ink if entry.symbol else entry.colour))
            painter.drawText(QPointF(left + indent + 3, middle - line / 2 + metrics.ascent()), text)

"""A widget for diagrams and the 3-D surface: shapes in pixels, with no axes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gradviz.views.kit.mapping import Mapping
from gradviz.views.kit.sheet import Sheet
from gradviz.views.kit.style import Style


class Canvas(QWidget):
    reshaped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def restyle(self, style: Style) -> None:
        self.sheet.style = style

    def wipe(self) -> None:
        self.sheet.clear()

    def repaint_soon(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.sheet.style.theme.paper))
            self.sheet.paint(painter, Mapping(None, self.width(), self.height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.reshaped.emit()

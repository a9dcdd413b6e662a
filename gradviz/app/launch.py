"""Opening the window."""

import os
import signal
import sys
import threading
from typing import TYPE_CHECKING

from gradviz.engine.errors import InputError
from gradviz.files.document import Document

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gradviz.app.window import MainWindow

_WITHOUT_A_WINDOW = "'gradviz train FILE' and 'gradviz render FILE --out picture.png' work without one"


def _has_display() -> bool:
    is_desktop = sys.platform in ("win32", "darwin")
    return is_desktop or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def _open_at_launch(window: "MainWindow", source: str) -> list[str]:
    """Should the file be refused, the event loop ends and the list holds the reason."""
    from PySide6.QtCore import QCoreApplication, Qt

    refusals: list[str] = []
    session, task = window.session, window.files.open(source, then=window.recovery.offer)

    def refused(message: str) -> None:
        if not task.cancelled.is_set():
            refusals.append(message)
            QCoreApplication.exit()

    def demonstrate_if_cancelled() -> None:
        if task.cancelled.is_set() and window.isVisible():
            session.start()

    def stop_watching() -> None:
        session.failed.disconnect(refused)
        window.tasks.changed.disconnect(demonstrate_if_cancelled)

    session.editor.committed.connect(stop_watching, Qt.ConnectionType.SingleShotConnection)
    session.failed.connect(refused)
    window.tasks.changed.connect(demonstrate_if_cancelled)
    return refusals


def start_qt(display_is_optional: bool = False) -> "QApplication":
    """Says what is missing where Qt would abort."""
    if not (display_is_optional or _has_display()):
        raise InputError(f"there is no display to open a window on; {_WITHOUT_A_WINDOW}")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler

        from gradviz.app.application import application
    except ImportError as error:
        raise InputError(
            f"Qt cannot be loaded ({error}); packaging/run installs the system libraries it needs"
        ) from None

    said: list[str] = []

    def explain_instead_of_aborting(kind: QtMsgType, _context: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts once this returns
            print(
                f"gradviz: no display can be opened ({said[0].strip()}); {_WITHOUT_A_WINDOW}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(2)

    qInstallMessageHandler(explain_instead_of_aborting)
    app = application(headless=not _has_display())
    qInstallMessageHandler(None)
    return app


def open_window(source: Document | str | None) -> None:
    """Returns when it is closed."""
    app = start_qt()

    from gradviz.app.application import SharedInterpreter

    with SharedInterpreter():
        from gradviz.app.mishaps import reporting_to
        from gradviz.app.window import MainWindow

        window = MainWindow(source) if isinstance(source, Document) else MainWindow(start=source is None)
        refusals = _open_at_launch(window, source) if isinstance(source, str) else []
        is_main_thread = threading.current_thread() is threading.main_thread()
        usual = signal.signal(signal.SIGINT, lambda *_: app.exit()) if is_main_thread else None
        try:
            with reporting_to(window.session.report):
                window.show()
                app.exec()
        finally:
            window.shut_down()
            if usual:
                signal.signal(signal.SIGINT, usual)
    if refusals:
        raise InputError(refusals[0])

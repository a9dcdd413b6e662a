"""Keeping an error in an event handler from ending the process."""

import contextlib
import sys
from collections.abc import Iterator

from PySide6.QtCore import QTimer


@contextlib.contextmanager
def surviving() -> Iterator[None]:
    """PySide can crash on an exception that leaves one overridden Qt method inside another, as painting is.

    The error is reported once the event is over, since showing it changes the window.
    """
    try:
        yield
    except Exception as error:
        details = (type(error), error, error.__traceback__)
        QTimer.singleShot(0, lambda: sys.excepthook(*details))

"""The window runs on Qt's offscreen platform unless QT_QPA_PLATFORM says otherwise, so no test needs a display."""

import logging
import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def gui(qapp, qtbot, tmp_path, monkeypatch):
    """A QApplication with its own settings and folders. The test fails if it logs an unexpected error."""
    from PySide6.QtCore import QSettings

    from gradviz.app.application import SharedInterpreter, prepare

    for variable in ("XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    prepare(qapp)
    logged, handler = [], logging.Handler(logging.ERROR)
    handler.emit = logged.append
    logging.getLogger("gradviz").addHandler(handler)
    with SharedInterpreter():
        yield logged  # a test that provokes an error clears this
    logging.getLogger("gradviz").removeHandler(handler)
    assert not logged, logging.Formatter().format(logged[0])


@pytest.fixture
def open_app(gui, qtbot):
    """Opens real windows, and fails a test that leaves a thread or a timer running in one."""
    from PySide6.QtCore import QCoreApplication, QEvent
    from shiboken6 import isValid

    from tests.driver import Driver

    drivers = []

    def open_one(*arguments, **options):
        drivers.append(Driver(qtbot, *arguments, **options))
        return drivers[-1].ready()

    yield open_one
    drivers = [driver for driver in drivers if isValid(driver.window)]  # the monkey closes some itself
    leftovers = [leftover for driver in drivers for leftover in driver.close()]
    for driver in drivers:
        driver.window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not leftovers


@pytest.fixture
def app(open_app):
    """The opening demonstration, paused at its start."""
    return open_app()

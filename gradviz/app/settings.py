"""What is remembered between launches. Qt waits for the disk after each change, so a thread does the waiting."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QSettings

_keeper = ThreadPoolExecutor(1, "settings")


def store(key: str, value: object) -> None:
    _keeper.submit(lambda: QSettings().setValue(key, value))


def stored(key: str, default: object = None) -> Any:
    return _keeper.submit(lambda: QSettings().value(key, default)).result()


def finish_storing() -> None:
    _keeper.submit(lambda: None).result()

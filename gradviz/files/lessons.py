"""The lessons that come with gradviz, as a table of contents."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from gradviz.files.builtin import lesson_text

_FOLDER = files("gradviz.resources") / "lessons"


class Lesson(NamedTuple):
    name: str
    title: str
    summary: str

    def thumbnail(self) -> bytes:
        """A PNG; empty where none has been made."""
        picture = _FOLDER / "thumbnails" / f"{self.name}.png"
        return picture.read_bytes() if picture.is_file() else b""


def list_lessons() -> list[Lesson]:
    """In teaching order."""
    return [_lesson(name) for name in (_FOLDER / "order.txt").read_text(encoding="utf-8").split()]


def _lesson(name: str) -> Lesson:
    opening, *_ = lesson_text(name).partition("[[scene]]")
    about = tomllib.loads(opening)
    return Lesson(name, about["lesson"], about["summary"])

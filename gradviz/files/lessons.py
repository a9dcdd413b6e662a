"""The lessons that come with gradviz."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from gradviz.engine.errors import choose

_FOLDER = files("gradviz.resources") / "lessons"


class Lesson(NamedTuple):
    name: str
    title: str
    summary: str

    def thumbnail(self) -> bytes:
        """A PNG; empty where none has been made."""
        picture = _FOLDER / "thumbnails" / f"{self.name}.png"
        return picture.read_bytes() if picture.is_file() else b""


@cache
def lesson_names() -> list[str]:
    """In teaching order."""
    return (_FOLDER / "order.txt").read_text(encoding="utf-8").split()


def lesson_text(name: str) -> str:
    return (_FOLDER / f"{choose('lesson', name, lesson_names())}.toml").read_text(encoding="utf-8")


def list_lessons() -> list[Lesson]:
    return [_lesson(name) for name in lesson_names()]


def _lesson(name: str) -> Lesson:
    opening, *_ = lesson_text(name).partition("[[scene]]")
    about = tomllib.loads(opening)
    return Lesson(name, about["lesson"], about["summary"])

"""The tables and lessons that are installed with gradviz."""

import csv
from functools import cache
from importlib.resources import files

import numpy as np

from gradviz.engine.errors import unknown
from gradviz.engine.table import Column, Table
from gradviz.files.columns import label_column


def builtin_names() -> list[str]:
    return _names("data", ".csv")


def lesson_names() -> list[str]:
    return _names("lessons", ".toml")


def lesson_text(name: str) -> str:
    return _text("lesson", "lessons", name.strip().lower(), ".toml")


@cache
def builtin_table(name: str) -> Table:
    """These files are clean, so the first picture need not wait for the general reader to be imported."""
    name = name.strip().lower()
    header, *rows = csv.reader(_text("built-in table", "data", name, ".csv").splitlines())
    columns, values = [], np.empty((len(rows), len(header)))
    for place, cells in enumerate(zip(*rows, strict=True)):
        try:
            column, values[:, place] = Column(header[place]), [float(cell or "nan") for cell in cells]
        except ValueError:
            column, values[:, place] = label_column(header[place], cells)
        columns.append(column)
    return Table(tuple(columns), values, name=name, builtin=name)


def _names(folder: str, suffix: str) -> list[str]:
    entries = (files("gradviz.resources") / folder).iterdir()
    return sorted(entry.name.removesuffix(suffix) for entry in entries if entry.name.endswith(suffix))


def _text(what: str, folder: str, name: str, suffix: str) -> str:
    if name not in _names(folder, suffix):
        raise unknown(what, name, _names(folder, suffix))
    return (files("gradviz.resources") / folder / (name + suffix)).read_text(encoding="utf-8")

"""The tables that are installed with gradviz."""

import csv
from functools import cache
from importlib.resources import files

import numpy as np

from gradviz.engine.errors import choose
from gradviz.engine.table import Column, Table
from gradviz.files.columns import label_column

_FOLDER = files("gradviz.resources") / "data"


def builtin_names() -> list[str]:
    return sorted(entry.name.removesuffix(".csv") for entry in _FOLDER.iterdir() if entry.name.endswith(".csv"))


@cache
def builtin_table(name: str) -> Table:
    """These files are clean, so the first picture need not wait for the general reader to be imported."""
    name = choose("built-in table", name, builtin_names())
    header, *rows = csv.reader((_FOLDER / f"{name}.csv").read_text(encoding="utf-8").splitlines())
    columns, values = [], np.empty((len(rows), len(header)))
    for place, cells in enumerate(zip(*rows, strict=True)):
        try:
            column, values[:, place] = Column(header[place]), [float(cell or "nan") for cell in cells]
        except ValueError:
            column, values[:, place] = label_column(header[place], cells)
        columns.append(column)
    return Table(tuple(columns), values, name=name, builtin=name)

"""Reading a table from any file that gradviz knows."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gradviz.engine.table import Column, Table
from gradviz.files.columns import finished_table, label_column
from gradviz.files.failures import check_file, naming

Progress = Callable[[float], None]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods", ".npy", ".npz", ".mat", ".wav")


def read_table(path: Path, sheet: str | None = None, progress: Progress | None = None) -> Table:
    with naming(path):
        check_file(path)
        return parse_table(path.read_text(encoding="utf-8-sig"), path.name)


def parse_table(text: str, name: str) -> Table:
    header, *rows = csv.reader(text.splitlines(), delimiter="\t" if "\t" in text else ",")
    columns, values = [], np.empty((len(rows), len(header)))
    for place, cells in enumerate(zip(*rows, strict=True)):
        try:
            column, values[:, place] = Column(header[place]), [float(cell or "nan") for cell in cells]
        except ValueError:
            column, values[:, place] = label_column(header[place], cells)
        columns.append(column)
    return finished_table(columns, values, name, ())


def sheet_names(path: Path) -> list[str]:
    return []

"""Rows of text cells that remember the line they came from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

LINE = "line"
HEAD_ROWS = 300  # enough to tell the layout by
# A spreadsheet's error values, such as #N/A and #DIV/0!, are cells.
COMMENT = re.compile(r"\s*(#(?!N/?[AVD]\b|[A-ZÀ-Ý¡/0]+[!?])|%|//)")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((place for place in range(len(self.cells), 0, -1) if self.cells[place - 1]), 0)

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.cells).split())

    @property
    def is_comment(self) -> bool:
        return bool(self.cells and COMMENT.match(self.cells[0]))


def cell_schema(width: int) -> dict[str, type[pl.String]]:
    return {str(place): pl.String for place in range(width)}


def as_block(rows: Sequence[Row], width: int) -> pl.DataFrame:
    """A block: a text column for each place, with null for an empty cell, and then the line numbers."""
    cells = [row.cells[:width] + [""] * (width - len(row.cells)) for row in rows]
    block = pl.DataFrame(cells, schema=cell_schema(width), orient="row").select(pl.all().replace("", None))
    return block.with_columns(pl.Series(LINE, [row.line for row in rows], dtype=pl.Int64))

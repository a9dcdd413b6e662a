"""Tables in text: separated by commas, semicolons, tabs, bars or spaces."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

import numpy as np
import polars as pl

from gradviz.engine.errors import InputError
from gradviz.engine.table import Table
from gradviz.files.columns import with_notes
from gradviz.files.grid.assemble import assemble
from gradviz.files.grid.cells import Kind, kinds
from gradviz.files.grid.layout import Layout, find_layout
from gradviz.files.grid.rows import COMMENT, HEAD_ROWS, LINE, Row, as_block, cell_schema
from gradviz.files.grid.separators import SPACES, WIDE_SPACES, find_separator, regularised, split_rows

CHUNK = 1 << 20  # characters: a few hundredths of a second of work
_SLOW_ROWS = 5_000
_LONGEST_LINE = 1 << 20


def read_delimited(stream: TextIO, name: str, lines: int, progress: Callable[[float], None]) -> Table:
    """`stream` ends its lines with a line feed, and has at most `lines` of them."""
    chunks = _chunks(stream)
    separator, first = find_separator(next(chunks, ""))
    head = list(islice(split_rows(regularised(first, separator), separator), HEAD_ROWS))
    layout = find_layout(head, spaced=separator in (SPACES, WIDE_SPACES))
    splitter = _Splitter(layout, separator)

    def blocks() -> Iterator[pl.DataFrame]:
        line = layout.body[0].line
        for chunk in chain([first.split("\n", line - 1)[-1]], chunks):
            progress(min(line / lines, 1))
            text = regularised(chunk, separator)
            count = text.count("\n")
            for block in splitter.blocks(text, line, count):
                yield block
                progress(min(line / lines, 1))
            line += count

    table = assemble(name, layout, blocks(), lines - layout.body[0].line + 1, separator)
    return with_notes(table, splitter.notes())


def _chunks(stream: TextIO) -> Iterator[str]:
    """Whole lines, not cut inside a quoted cell."""
    while chunk := stream.read(CHUNK):
        parts = [chunk, stream.readline(_LONGEST_LINE)]
        if len(parts[1]) == _LONGEST_LINE:
            raise InputError(f"has a line of more than {_LONGEST_LINE:,} characters")
        quotes = '"' in chunk and chunk.count('"')
        while (quotes := quotes + parts[-1].count('"')) % 2 and parts[-1] and len(parts) < 200:
            parts.append(stream.readline(_LONGEST_LINE))
        # Joined files carry byte-order marks in the middle, and DOS ends a file with a control character.
        text = "".join(parts).replace("\ufeff", "").replace("\u200b", "").removesuffix("\x1a")
        if "\0" in text:
            raise InputError("is not a table in text: it holds binary data")
        yield text if text.endswith("\n") else text + "\n"


class _Splitter:
    def __init__(self, layout: Layout, separator: str) -> None:
        self._layout = layout
        self._separator = separator
        self._width = len(layout.names)
        self._short: list[int] = []
        self._spanning: list[int] = []

    def blocks(self, text: str, first_line: int, lines: int) -> Iterator[pl.DataFrame]:
        block = self._regular_block(text, lines)
        if block is not None:
            yield block.with_columns(pl.Series(LINE, np.arange(first_line, first_line + lines), pl.Int64))
            return
        rows = split_rows(text, self._separator, first_line)
        while some := list(islice(rows, _SLOW_ROWS)):
            yield as_block(list(self._fitted(some)), self._width)

    def notes(self) -> list[str]:
        found = {
            "Too few cells, so the last were read as missing": self._short,
            "A quoted cell runs over several lines": self._spanning,
        }
        return [
            f"{what}: line {lines[0]}{f' and {len(lines) - 1:,} more' if len(lines) > 1 else ''}."
            for what, lines in found.items()
            if lines
        ]

    def _regular_block(self, text: str, lines: int) -> pl.DataFrame | None:
        """The quick way, for text in which every line is a row of the right length."""
        data = text.encode()
        codes = np.frombuffer(data, np.uint8)
        separators = codes == ord(self._separator)
        if b'"' in data:
            quotes = codes == ord('"')
            inside = np.logical_xor.accumulate(quotes)
            edges = np.append(separators | quotes | (codes == ord("\n")), True)
            marks = np.flatnonzero(quotes)
            if len(marks) % 2 or not (edges[marks[::2] - 1].all() and edges[marks[1::2] + 1].all()):
                return None
            separators &= ~inside
        if np.count_nonzero(separators) != lines * (self._width - 1):
            return None
        with suppress(pl.exceptions.PolarsError):
            block = pl.read_csv(
                data, has_header=False, separator=self._separator, schema=cell_schema(self._width)
            )
            if len(block) == lines and (self._separator != SPACES or not any(block.null_count().row(0))):
                padded = not text.isascii() or any(
                    s in text for s in (" ", "\t", '"') if s != self._separator
                )
                return block.select(pl.all().str.strip_chars().replace("", None)) if padded else block
        return None

    def _fitted(self, rows: list[Row]) -> Iterable[Row]:
        """Rows of the table's width. A sentence becomes one cell, which the sieve will take out."""
        self._spanning += [row.line for row in rows if "\n" in "".join(row.cells)]
        odd = [
            row
            for row in rows
            if row.filled and (len(row.cells) < self._width or any(row.cells[self._width :]))
        ]
        numbers = {row.line: own for row, own in zip(odd, kinds([row.cells for row in odd]), strict=True)}
        for row in rows:
            yield self._fit(row, numbers[row.line]) if row.line in numbers else row

    def _fit(self, row: Row, own: list[Kind]) -> Row:
        numeric, header = self._layout.numeric, self._layout.header
        spaced = self._separator in (SPACES, WIDE_SPACES)
        wordy = 2 * own.count(Kind.NUMBER) < len(numeric) and Kind.MISSING not in own and own[0] is Kind.TEXT
        if row.is_comment or wordy or (header and row.text == header.text):
            return Row(row.line, [row.text])
        if len(row.cells) > self._width and COMMENT.match(row.cells[self._width]):
            return row
        if len(row.cells) < self._width and not spaced:
            self._short.append(row.line)
            return row
        advice = (
            "write NA for a missing value"
            if row.reach < self._width
            else "put quotes round a cell that holds the separator"
        )
        raise InputError(
            f"line {row.line} has {row.reach} cells, but the table has {self._width} columns; {advice}"
        )

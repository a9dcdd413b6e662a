"""Tables in text: separated by commas, semicolons, tabs, bars or spaces."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TextIO

import numpy as np
import polars as pl

from gradviz.engine.errors import InputError
from gradviz.engine.progress import Progress
from gradviz.engine.table import Table
from gradviz.files.columns import with_notes
from gradviz.files.grid.assemble import Assembler
from gradviz.files.grid.cells import Kind, kinds
from gradviz.files.grid.layout import Layout, find_layout
from gradviz.files.grid.regular_text import QUOTE, Plain, RegularText
from gradviz.files.grid.rows import COMMENT, HEAD_ROWS, LINE, Row, as_block
from gradviz.files.grid.separators import SPACES, WIDE_SPACES, find_separator, regularised, split_rows

CHUNK = 1 << 22  # characters: a few hundredths of a second of work
_FIRST_CHUNK = 1 << 17
_BLOCK_CELLS = 50_000
_LONGEST_LINE = 1 << 20


def read_delimited(stream: TextIO, name: str, lines: int, progress: Progress) -> Table:
    """`stream` ends its lines with a line feed, and has at most `lines` of them."""
    chunks = _chunks(stream)
    separator, first = find_separator(next(chunks, ""))
    head = list(islice(split_rows(regularised(first, separator), separator), HEAD_ROWS))
    layout = find_layout(head, spaced=separator in (SPACES, WIDE_SPACES))
    line, width = layout.body[0].line, len(layout.names)
    assembler, splitter = Assembler(layout, lines - line + 1, separator), _Splitter(layout, separator)

    def parse_next(first_line: int, plain: Plain) -> tuple[RegularText, pl.DataFrame | None] | None:
        if (chunk := next(chunks, None)) is None:
            return None
        text = RegularText(regularised(chunk, separator), separator, width, first_line)
        return text, text.with_numbers(plain)

    def add_as_text(text: RegularText) -> None:
        for block in splitter.blocks(text):
            progress(block[LINE][0] / (lines + 1))
            assembler.add(block)

    text = RegularText(regularised(first.split("\n", line - 1)[-1], separator), separator, width, line)
    add_as_text(text)
    with ThreadPoolExecutor(1) as ahead:  # one chunk is parsed while the one before is stored
        coming = ahead.submit(parse_next, line + text.lines, assembler.plain())
        while parsed := coming.result():
            text, block = parsed
            progress(text.first_line / (lines + 1))
            coming = ahead.submit(parse_next, text.first_line + text.lines, assembler.plain())
            if block is None or not assembler.add_if_ordinary(block):
                add_as_text(text)
    table = assembler.table(name, lambda: progress(1))
    return with_notes(table, splitter.notes())


def _chunks(stream: TextIO) -> Iterator[str]:
    """Whole lines, not cut inside a quoted cell."""
    size = _FIRST_CHUNK
    while chunk := stream.read(size):
        size = CHUNK
        parts = [chunk, stream.readline(_LONGEST_LINE)]
        if len(parts[1]) == _LONGEST_LINE:
            raise InputError(f"has a line of more than {_LONGEST_LINE:,} characters")
        quotes = int(np.count_nonzero(np.frombuffer(chunk.encode(), np.uint8) == QUOTE)) if '"' in chunk else 0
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

    def blocks(self, text: RegularText) -> Iterator[pl.DataFrame]:
        size = max(200, _BLOCK_CELLS // self._width)
        if (block := text.as_text()) is not None:
            yield from block.iter_slices(4 * size)
            return
        rows = split_rows(text.text, self._separator, text.first_line)
        while some := list(islice(rows, size)):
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

    def _fitted(self, rows: list[Row]) -> Iterable[Row]:
        """Rows of the table's width. A sentence becomes one cell, which the sieve will take out."""
        self._spanning += [row.line for row in rows if "\n" in "".join(row.cells)]
        odd = [row for row in rows if row.filled and (len(row.cells) < self._width or any(row.cells[self._width :]))]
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
        raise InputError(f"line {row.line} has {row.reach} cells, but the table has {self._width} columns; {advice}")

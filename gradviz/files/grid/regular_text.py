"""The quick way through text in which every line is a row of the right length, which is nearly all text."""

from typing import NamedTuple

import numpy as np
import polars as pl

from gradviz.files.grid.rows import LINE, cell_schema

QUOTE, _LINE_FEED = b'"\n'


class Plain(NamedTuple):
    places: list[int]  # the columns of plain numbers
    mark: str
    gaps: list[str]  # spellings of a missing value


class RegularText:
    """Each reading gives None where the text is not regular after all."""

    def __init__(self, text: str, separator: str, width: int, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self._separator = separator
        self._width = width
        self._data = text.encode()
        self._codes = np.frombuffer(self._data, np.uint8)
        self._quotes = np.flatnonzero(self._codes == QUOTE) if '"' in text else np.empty(0, int)
        self.lines = int(np.count_nonzero(self._codes == _LINE_FEED))

    def as_text(self) -> pl.DataFrame | None:
        block = self._parsed([], ".", [])
        return None if block is None else block.with_columns(pl.exclude(LINE).str.strip_chars().replace("", None))

    def with_numbers(self, plain: Plain) -> pl.DataFrame | None:
        if plain.mark == "," and (self._separator == "," or "." in self.text):
            return None  # polars would take a thousands point for a decimal one
        return self._parsed(*plain) if plain.places else None

    def _parsed(self, places: list[int], mark: str, gaps: list[str]) -> pl.DataFrame | None:
        if not self._quotes_enclose_cells():
            return None
        try:
            block = pl.read_csv(
                self._data,
                has_header=False,
                separator=self._separator,
                schema={**cell_schema(self._width), **{str(place): pl.Float64 for place in places}},
                null_values=gaps or None,
                decimal_comma=mark == ",",
            )
        except pl.exceptions.PolarsError:
            return None
        if len(block) != self.lines or (block.to_series(-1).has_nulls() and self._has_short_lines()):
            return None
        lines = np.arange(self.first_line, self.first_line + self.lines, dtype=np.int64)
        return block.hstack([pl.Series(LINE, lines)])

    def _quotes_enclose_cells(self) -> bool:
        opening, closing = self._quotes[::2], self._quotes[1::2]
        outside = np.concatenate([self._codes[opening - 1], self._codes[closing + 1]])
        at_edge = (outside == ord(self._separator)) | (outside == _LINE_FEED) | (outside == QUOTE)
        return len(opening) == len(closing) and bool(at_edge.all())

    def _has_short_lines(self) -> bool:
        separators = self._codes == ord(self._separator)
        count = np.count_nonzero(separators)
        if len(self._quotes):
            count -= np.count_nonzero(np.searchsorted(self._quotes, np.flatnonzero(separators)) % 2)
        return bool(count != self.lines * (self._width - 1))

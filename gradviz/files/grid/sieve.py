"""Leaving out the rows among and below the data that are not data, and saying which they were."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from gradviz.files.columns import quoted
from gradviz.files.grid.cells import Kind, kinds
from gradviz.files.grid.layout import Layout
from gradviz.files.grid.rows import LINE, Row

_SUMS = (
    r"(grand |sub-? ?)?totals?|sum|summe|zwischensumme|gesamt(summe|ergebnis)?|insgesamt"
    r"|totale|totaal|somme|suma|итого|合計|合计"
)
_STATISTICS = (
    r"mean|average|avg|median|std( ?dev)?|stdev|sd|min(imum)?|max(imum)?|count|n"
    r"|mittelwert|moyenne|promedio|media"
)
_SUMMARY = rf"(?i)^({_SUMS})([ :(].*)?$|^({_STATISTICS}) ?[.:=]?$"
_FOOT_ROWS = 20


class Sieve:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._empty_rows = 0
        self._skipped: list[Row] = []
        self._doubts: list[str] = []
        self._summary_like: set[str] = set()  # labels that were data higher up, as in poor, average, good

    def data_blocks(self, blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        held, whole = None, True
        for block in blocks:
            if held is not None:
                # The foot of the table has to be judged in one piece.
                yield self._sift(held.head(-_FOOT_ROWS))
                block, whole = pl.concat([held.tail(_FOOT_ROWS), block]), False
            held = block
        if held is not None:
            last = self._sift(self._without_foot(held))
            yield self._without_bare_total(last) if whole else last

    def notes(self) -> list[str]:
        notes = list(self._doubts)
        if self._empty_rows:
            notes.append(f"Skipped {self._empty_rows:,} empty row{'s' * (self._empty_rows > 1)}.")
        skipped = sorted(self._skipped)
        notes += [f"Skipped line {row.line}, which is not data: {quoted([row.text])}." for row in skipped[:5]]
        if len(skipped) > 5:
            notes.append(f"Skipped {len(skipped) - 5:,} more such lines, down to line {skipped[-1].line}.")
        return notes

    def _sift(self, block: pl.DataFrame) -> pl.DataFrame:
        cells = pl.exclude(LINE)
        has_gaps = any(block.null_count().row(0))
        lead = pl.coalesce(cells) if has_gaps else pl.first()
        suspect = lead.str.contains(rf"^(#|%|//)|{_SUMMARY}")
        if header := self._layout.header:
            suspect |= lead == next(cell for cell in header.cells if cell)
        if has_gaps:
            filled = pl.sum_horizontal(cells.is_not_null())
            count, block = len(block), block.filter(filled > 0)
            self._empty_rows += count - len(block)
            suspect |= filled == 1
        rows = _rows(block.filter(suspect))
        if not rows:
            return block
        skipped = [
            row
            for row, own in zip(rows, kinds([r.cells for r in rows]), strict=True)
            if self._is_aside(row, own)
        ]
        self._skipped += skipped
        return block.filter(~pl.col(LINE).is_in([row.line for row in skipped]))

    def _is_aside(self, row: Row, own: list[Kind]) -> bool:
        place, lead = _lead(row)
        header, numeric = self._layout.header, self._layout.numeric
        if header and row.text == header.text and (numeric or row.filled > 1):
            return True
        if own[place] is not Kind.TEXT:
            return False
        if row.filled == 1 and len(row.cells) > 1:
            return place == 0 or place not in numeric or row.is_comment
        if row.is_comment:
            return 0 in numeric or lead.partition(" ")[0] in ("#", "%", "//")
        if re.match(_SUMMARY, lead):
            if place in numeric or re.match("(?i)sub-? ?total|zwischensumme", lead):
                return True
            self._summary_like.add(lead.lower())
        return False

    def _without_foot(self, block: pl.DataFrame) -> pl.DataFrame:
        """Totals and remarks below the last row of data."""
        filled = block.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        rows = _rows(filled.tail(_FOOT_ROWS))
        block = block.filter(pl.col(LINE) <= (rows[-1].line if rows else 0))
        numeric = self._layout.numeric
        for row, own in reversed(list(zip(rows, kinds([row.cells for row in rows]), strict=True))):
            place, lead = _lead(row)
            remark = set(own) == {Kind.TEXT, Kind.EMPTY} and (row.filled == 1 or place in numeric)
            if not (
                remark or (numeric and re.match(_SUMMARY, lead) and not self._is_class(lead, place, block))
            ):
                break
            self._skipped.append(row)
            block = block.filter(pl.col(LINE) < row.line)
        return block

    def _is_class(self, label: str, place: int, block: pl.DataFrame) -> bool:
        repeats = (block.to_series(place).str.to_lowercase() == label.lower()).sum() > 1
        return place not in self._layout.numeric and (repeats or label.lower() in self._summary_like)

    def _without_bare_total(self, block: pl.DataFrame) -> pl.DataFrame:
        """A last row that adds up the others, with no word to say so."""
        numeric = [str(place) for place in self._layout.numeric if place < block.width - 1]
        if len(block) < 5 or not numeric:
            return block
        values = block.select(pl.col(numeric).str.replace(",", ".").cast(pl.Float64, strict=False)).to_numpy()
        last, given = _rows(block.tail(1))[0], np.isfinite(values[-1])
        with np.errstate(all="ignore"):
            sums = np.nansum(values[:-1, given], axis=0)
            adds_up = np.allclose(sums, values[-1, given], rtol=1e-9, atol=0)
        if not (adds_up and ((sums != 0) & (sums != values[:-1, given]).all(axis=0)).any()):
            return block
        if last.filled < _rows(block.tail(2))[0].filled:
            self._skipped.append(last)
            return block.head(-1)
        self._doubts.append(f"Line {last.line} is the sum of the rows above it, and was kept as data.")
        return block


def _rows(block: pl.DataFrame) -> list[Row]:
    return [Row(line, [cell or "" for cell in cells]) for *cells, line in block.iter_rows()]


def _lead(row: Row) -> tuple[int, str]:
    return next((place, cell) for place, cell in enumerate(row.cells) if cell)

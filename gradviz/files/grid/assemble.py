"""Blocks of cells, gathered into a Table."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import polars as pl

from gradviz.engine.arrays import Array
from gradviz.engine.table import Table
from gradviz.files.columns import check_size, finished_table, quoted
from gradviz.files.grid.cells import MISSING_LABELS, mark_evidence, plain_numbers
from gradviz.files.grid.column_reader import ColumnReader, Notation
from gradviz.files.grid.layout import Layout
from gradviz.files.grid.regular_text import Plain
from gradviz.files.grid.rows import LINE
from gradviz.files.grid.sieve import Sieve
from gradviz.files.grid.subtotals import without_subtotals


class Assembler:
    def __init__(self, layout: Layout, most_rows: int, separator: str = "") -> None:
        check_size(most_rows, len(layout.names))
        self._notation, notes = _notation(layout, separator)
        self._notes = [*layout.notes, *notes]
        self._readers = [ColumnReader(name, place, self._notation) for place, name in enumerate(layout.names)]
        self._sieve = Sieve(layout)
        self._values = np.empty((most_rows, len(self._readers)))
        self._rows = 0
        self._last_line = 0

    def plain(self) -> Plain:
        """What has been plain so far, and so may be handed over as numbers and nulls."""
        places = [place for place, reader in enumerate(self._readers) if reader.is_plain]
        gaps = {gap for reader in self._readers for gap in reader.gaps}
        has_text = any(reader.is_text is not False for reader in self._readers)
        return Plain(places, self._notation.mark, [g for g in gaps if g.lower() in MISSING_LABELS or not has_text])

    def add(self, block: pl.DataFrame) -> None:
        self._store(self._sieve.sift(block))

    def add_if_ordinary(self, block: pl.DataFrame) -> bool:
        """Takes a block whose plain columns are numbers already, unless some row needs a look at its text."""
        numbers = _number_columns(block)
        if self._sieve.has_suspects(block) or not all(
            self._readers[place].is_plain and not np.isinf(own).any() for place, own in numbers.items()
        ):
            return False
        self._store(self._sieve.release())
        self._store(block, numbers)
        return True

    def table(self, name: str, pause: Callable[[], object]) -> Table:
        """`pause` is called between the long steps."""
        self._store(self._sieve.release(is_foot=True))
        values = self._values[: self._rows]
        numeric = [place for place, reader in enumerate(self._readers) if reader.is_text is False]
        values = self._sieve.without_bare_total(values, numeric, self._last_line)
        columns = [reader.finish(values[:, place], pause) for place, reader in enumerate(self._readers)]
        columns, values, totals = without_subtotals(columns, values)
        notes = [*self._notes, *self._sieve.notes(), *totals, *_notes(self._readers)]
        return finished_table(columns, values, name, notes)

    def _store(self, block: pl.DataFrame, numbers: dict[int, Array] | None = None) -> None:
        if block.is_empty():
            return
        part = self._values[self._rows : self._rows + len(block)]
        self._rows += len(block)
        self._last_line = block[LINE][-1]
        mark, columns = self._notation.mark, block.get_columns()
        if unread := [
            cells.name
            for cells, reader in zip(columns[:-1], self._readers, strict=True)
            if cells.dtype == pl.String and not reader.is_text
        ]:
            numbers = _number_columns(block.with_columns(plain_numbers(pl.col(unread), mark)))
        for place, own in (numbers or {}).items():
            part[:, place] = own
        for place, reader in enumerate(self._readers):
            if columns[place].dtype == pl.String:
                reader.read(columns[place], columns[-1], part[:, place], mark)


def _number_columns(block: pl.DataFrame) -> dict[int, Array]:
    places = [place for place, kind in enumerate(block.dtypes) if kind == pl.Float64]
    return dict(zip(places, block[:, places].to_numpy().T, strict=True)) if places else {}


def _notation(layout: Layout, separator: str) -> tuple[Notation, list[str]]:
    """The table's usual decimal mark. A column that shows another has its own."""
    cells = [row.cells[place] for row in layout.body for place in layout.numeric[:100] if place < len(row.cells)]
    points, commas, doubtful = mark_evidence(pl.Series(cells, dtype=pl.String))
    if commas > points or (commas == points and separator == ";" and doubtful.str.contains(",").any()):
        return Notation(",", sure=True), ["Commas in numbers were read as decimal marks."]
    if separator == ";" and not points and len(doubtful):
        return Notation(".", sure=False), [f"The point in numbers such as {doubtful[0]} was read as a decimal mark."]
    return Notation(".", sure=points > commas or separator == ","), []


def _notes(readers: list[ColumnReader]) -> list[str]:
    assumed = defaultdict(list)
    for place, reader in enumerate(readers, 1):
        for assumption in sorted(reader.assumptions):
            assumed[assumption].append(reader.name or str(place))
    notes = [
        f"{'Each of columns' if len(names) > 1 else 'Column'} {quoted(names)} {what}."
        for what, names in assumed.items()
    ]
    if gaps := sorted({gap for reader in readers for gap in reader.gaps} - {""}):
        notes.append(f"Read as missing values: {quoted(gaps)}.")
    return notes

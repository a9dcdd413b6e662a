"""Blocks of cells, gathered into a Table."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from gradviz.engine.table import Table
from gradviz.files.columns import check_size, finished_table, quoted
from gradviz.files.grid.cells import mark_evidence, plain_numbers
from gradviz.files.grid.column_reader import ColumnReader, Notation
from gradviz.files.grid.layout import Layout
from gradviz.files.grid.rows import LINE
from gradviz.files.grid.sieve import Sieve


def assemble(
    name: str, layout: Layout, blocks: Iterable[pl.DataFrame], most_rows: int, separator: str = ""
) -> Table:
    check_size(most_rows, len(layout.names))
    notation, notation_notes = _notation(layout, separator)
    readers = [ColumnReader(own, place, notation) for place, own in enumerate(layout.names)]
    sieve = Sieve(layout)
    values, rows = np.empty((most_rows, len(readers))), 0
    for block in sieve.data_blocks(blocks):
        part = values[rows : rows + len(block)]
        rows += len(block)
        plain = block.select(plain_numbers(pl.exclude(LINE), notation.mark)).to_numpy()
        part[:] = plain
        clean = np.isfinite(plain).all(axis=0)
        for place, reader in enumerate(readers if len(block) else ()):
            if clean[place] and not reader.is_text and reader.notation.mark == notation.mark:
                reader.is_text = False
            else:
                reader.read(block.to_series(place), block[LINE], part[:, place], notation.mark)
    values = values[:rows]
    columns = [reader.finish(values[:, place]) for place, reader in enumerate(readers)]
    return finished_table(
        columns, values, name, [*layout.notes, *sieve.notes(), *notation_notes, *_notes(readers)]
    )


def _notation(layout: Layout, separator: str) -> tuple[Notation, list[str]]:
    """The table's usual decimal mark. A column that shows another has its own."""
    cells = [
        row.cells[place] for row in layout.body for place in layout.numeric[:100] if place < len(row.cells)
    ]
    points, commas, doubtful = mark_evidence(pl.Series(cells, dtype=pl.String))
    if commas > points or (commas == points and separator == ";" and doubtful.str.contains(",").any()):
        return Notation(",", sure=True), ["Commas in numbers were read as decimal marks."]
    if separator == ";" and not points and len(doubtful):
        return Notation(".", sure=False), [
            f"The point in numbers such as {doubtful[0]} was read as a decimal mark."
        ]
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

"""Tables in Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gradviz.engine.errors import InputError, choose
from gradviz.engine.progress import Progress
from gradviz.engine.table import Table
from gradviz.files.columns import check_size, quoted, with_notes
from gradviz.files.failures import parsing
from gradviz.files.grid.assemble import Assembler
from gradviz.files.grid.layout import find_layout
from gradviz.files.grid.rows import HEAD_ROWS, Row, as_block

_BLOCK_CELLS = 20_000
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def workbook_sheets(path: Path) -> list[str]:
    """The worksheets, with the hidden ones last."""
    with parsing("a workbook"), CalamineWorkbook.from_path(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda own: own.visible != SheetVisibleEnum.Visible)]


def read_workbook(path: Path, sheet: str | None, progress: Progress) -> Table:
    """The named sheet, or else the first that looks like a table rather than a cover page."""
    names = workbook_sheets(path)
    filled = []
    for name in names if sheet is None else [choose("sheet", sheet, names)]:
        progress(0)
        with parsing("a workbook of readable size"), CalamineWorkbook.from_path(path) as book:
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
        if cells.start is not None:
            check_size(cells.height, cells.width)
            filled.append(cells)
            if _looks_like_data(cells):
                filled = [cells]
                break
    if not filled:
        raise InputError("holds no rows of data" if sheet is None else f"sheet '{sheet}' is empty")
    table = _read_sheet(filled[0], path.name, progress)
    others = [name for name in names if name != filled[0].name and sheet is None]
    return with_notes(table, [f"Read sheet '{filled[0].name}', and not {quoted(others)}."] if others else [])


def _looks_like_data(sheet: CalamineSheet) -> bool:
    rows = islice(_rows(sheet), HEAD_ROWS)
    return sum(row.filled > 1 and any(re.fullmatch(r"[-0-9.,e]+", c) for c in row.cells) for row in rows) > 2


def _read_sheet(sheet: CalamineSheet, name: str, progress: Progress) -> Table:
    rows = _rows(sheet)
    head = list(islice(rows, HEAD_ROWS))
    layout = find_layout(head)
    width = len(layout.names)

    assembler = Assembler(layout, sheet.height)
    body = chain((row for row in head if row.line >= layout.body[0].line), rows)
    while some := list(islice(body, _BLOCK_CELLS // width + 1)):
        progress(min((some[0].line - head[0].line) / sheet.height, 1))
        assembler.add(as_block(some, width))
    return assembler.table(name, lambda: progress(1))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    top = sheet.start[0] if sheet.start else 0
    for line, cells in enumerate(islice(sheet.iter_rows(), top, None), top + 1):
        yield Row(line, cells if cells.count("") == len(cells) else [_text(cell) for cell in cells])  # type: ignore[arg-type]


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).strip()
    text = repr(cell).removesuffix(".0")
    # The exponent keeps a true 1.234 from being read as 1234 among text cells with decimal commas.
    return text + "e0" if _LIKE_THOUSANDS.fullmatch(text) else text

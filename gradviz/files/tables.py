"""Reading a table from any file that gradviz knows. Each reader's libraries load when it is first used."""

import io
from pathlib import Path

from gradviz.engine import limits
from gradviz.engine.errors import InputError
from gradviz.engine.progress import Progress
from gradviz.engine.table import Table
from gradviz.files.failures import check_file, naming_file
from gradviz.files.matrices import matrix_choices, read_matrices
from gradviz.files.wav import read_wav

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_MATRICES = (".npy", ".npz", ".mat")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", *_WORKBOOKS, *_MATRICES, ".wav")


def read_table(path: str | Path, sheet: str | None = None, progress: Progress | None = None) -> Table:
    """A file of any unknown suffix is read as text. `progress` gets 0 to 1, and may raise to cancel."""
    path, report = Path(path), progress or _ignore
    suffix = path.suffix.lower()
    with naming_file(path):
        check_file(path)
        report(0)
        if suffix in _WORKBOOKS:
            from gradviz.files.grid.workbook import read_workbook

            table = read_workbook(path, sheet, report)
        elif suffix in _MATRICES:
            table = read_matrices(path, sheet)
        elif sheet is not None:
            raise InputError(f"has no sheets, so sheet '{sheet}' cannot be chosen")
        elif suffix == ".wav":
            table = read_wav(path)
        else:
            from gradviz.files.grid.text_file import read_text_file

            table = read_text_file(path, report)
    report(1)
    return table


def parse_table(text: str, name: str) -> Table:
    """A table pasted from a spreadsheet."""
    from gradviz.files.grid.delimited import read_delimited

    with naming_file(name):
        limits.check("characters", len(text), limits.FILE_BYTES)
        stream = io.StringIO(text.encode(errors="replace").decode(), newline=None)
        return read_delimited(stream, name, stream.getvalue().count("\n") + 1, _ignore)


def sheet_names(path: str | Path) -> list[str]:
    """What `sheet` may be: a workbook's sheets, or the arrays of a file that offers a choice."""
    path = Path(path)
    with naming_file(path):
        check_file(path)
        if path.suffix.lower() in _WORKBOOKS:
            from gradviz.files.grid.workbook import workbook_sheets

            return workbook_sheets(path)
        choices = matrix_choices(path) if path.suffix.lower() in _MATRICES else []
    return choices if len(choices) > 1 else []


def _ignore(done: float) -> None:
    pass

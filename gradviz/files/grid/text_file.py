"""A text file of unknown encoding and size, opened for the table reader."""

from pathlib import Path

import chardet
import numpy as np

from gradviz.engine.errors import InputError
from gradviz.engine.progress import Progress
from gradviz.engine.table import Table
from gradviz.files.columns import with_notes
from gradviz.files.grid.delimited import CHUNK, read_delimited

# What spreadsheets write. A table has too few words to choose well among rarer encodings.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("ascii", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]
_SURVEY_SHARE = 0.1


def read_text_file(path: Path, progress: Progress) -> Table:
    lines, sample = _survey(path, lambda done: progress(_SURVEY_SHARE * done))
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, prefer_superset=False)["encoding"]
    if encoding is None:
        raise InputError("is not a table in text: it holds binary data")
    try:
        with path.open(encoding=encoding) as stream:
            table = read_delimited(
                stream, path.name, lines, lambda done: progress(_SURVEY_SHARE + (1 - _SURVEY_SHARE) * done)
            )
    except UnicodeError:
        raise InputError(f"starts as {encoding} text, but does not go on so; save it again as UTF-8") from None
    return (
        table
        if encoding.lower().startswith(("utf", "ascii"))
        else with_notes(table, [f"The text was read as {encoding}."])
    )


def _survey(path: Path, progress: Progress) -> tuple[int, bytes]:
    """No fewer than the number of lines, and the part of the file that says most about its encoding."""
    size, lines, sample, last = path.stat().st_size, 0, b"", b""
    with path.open("rb") as stream:
        while chunk := stream.read(CHUNK):
            progress(min(stream.tell() / size, 1))
            codes = np.frombuffer(chunk, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n")))
            if b"\r" in chunk:
                lines += int(np.count_nonzero((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))))
                lines += chunk.endswith(b"\r")
            if sample.isascii() and b"\0" not in sample and not (sample and chunk.isascii()):
                start = max(0, int((codes > 127).argmax()) - 1000) // 4 * 4
                sample = (last[-4:] + chunk)[start : start + 20_000]
            last = chunk
    return lines + (not last.endswith(b"\n")), sample

"""Finding what parts the cells of a text table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from gradviz.engine.errors import InputError
from gradviz.files.grid.cells import Kind, kinds
from gradviz.files.grid.rows import COMMENT, Row

SPACES = " "
WIDE_SPACES = "\x1f"  # two or more, in an aligned table whose names or labels hold single ones
NOTHING = "\x1e"  # a single column
_CANDIDATES = ("\t", ";", ",", "|", SPACES, WIDE_SPACES, NOTHING)  # the earlier wins a tie
_DECLARATION = re.compile(r'"?sep=([\t;,| :])"?[;,]*\n', re.IGNORECASE)
_END = "\x1d"


def find_separator(head: str) -> tuple[str, str]:
    """The separator, and the text with Excel's `sep=` line, if there is one, made blank."""
    if declared := _DECLARATION.match(head):
        return declared[1], head[declared.end() - 1 :]
    lines = (line[:2000] for line in io.StringIO(head) if line.strip())
    sample = list(islice((line.rstrip("\n") for line in lines if not COMMENT.match(line)), 100))
    sample = sample or head[:20_000].splitlines()
    return max(_CANDIDATES, key=lambda separator: _fitness("\n".join(sample), separator)), head


def regularised(text: str, separator: str) -> str:
    """Text in which one character parts the cells. Every line stays where it was."""
    if separator == WIDE_SPACES:
        return "\n".join(re.sub(r"[ \t]{2,}|\t", WIDE_SPACES, line.strip()) for line in text.split("\n"))
    if separator != SPACES:
        return text
    codes = np.frombuffer(f"\n{text}\n".replace("\t", " ").encode(), np.uint8)
    blank = codes == ord(" ")
    codes = codes[np.append(True, ~(blank[1:] & (blank[:-1] | (codes[:-1] == ord("\n")))))]
    trailing = (codes[:-1] == ord(" ")) & (codes[1:] == ord("\n"))
    return (codes[:-1][~trailing] if trailing.any() else codes[:-1])[1:].tobytes().decode()


def split_rows(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """The rows of regularised text. A quoted cell may run over several lines."""
    lines = text.removesuffix("\n").split("\n")
    # A stray quote in a comment must not swallow the lines below it.
    safe = (line.replace('"', "") if line.count('"') % 2 and COMMENT.match(line) else line for line in lines)
    reader = csv.reader([*(line + "\n" for line in safe), _END], delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num <= len(lines):
                yield Row(first_line + done, [cell.strip() for cell in cells])
            elif done < len(lines):
                raise InputError(f"line {first_line + done}: a quotation mark is never closed")
            done = reader.line_num
    except csv.Error:
        raise InputError(f"line {first_line + done}: a cell is too long, or a quotation mark is never closed") from None


def _fitness(sample: str, separator: str) -> float:
    """High where the rows come out equally long, with numbers in them and no other separator left."""
    if separator not in (SPACES, WIDE_SPACES, NOTHING) and separator not in sample:
        return -1
    lines = io.StringIO(regularised(sample, separator)[:100_000])
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    rows = [row for row in rows if any(row)]
    widths = Counter(len(row) for row in rows if (len(row) > 1) == (separator != NOTHING))
    if not widths:
        return -1
    width = max(widths, key=lambda own: (widths[own], own))
    cells = [cell for row in rows if len(row) == width for cell in row[:50] if cell] or [""]
    left_over = re.compile(r"[\t;,| ]" if separator == NOTHING else r"[\t;,|]|  ")
    merit = sum(  # a sign or a unit, a tab and a number would pass for one number
        -bool(left_over.search(cell)) if kind is Kind.TEXT or "\t" in cell else kind is Kind.NUMBER
        for cell, kind in zip(cells, kinds([cells])[0], strict=True)
    )
    # R's header is one cell short, and is no sign of a wrong separator.
    regular = widths[width] + (width > 2 and len(rows[0]) == width - 1 and separator != WIDE_SPACES) / 2
    return regular / len(rows) * (1.1 + merit / len(cells))

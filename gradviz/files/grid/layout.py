"""Telling titles, column names and units from the data, by the first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gradviz.engine import limits
from gradviz.engine.errors import InputError
from gradviz.files.columns import default_names, quoted, tidy
from gradviz.files.grid.cells import CURRENCY, LONG_UNIT, SHORT_UNIT, Kind, kinds
from gradviz.files.grid.rows import Row

_UNIT_OR_TYPE = re.compile(
    rf"[(\[<].*[)\]>]|\W*|{CURRENCY}|{LONG_UNIT}|{SHORT_UNIT}|0/1"
    r"|(?i:units?|hours|days|years|count|text|string|int(eger)?|float|double|numeric|number|bool(ean)?)"
    r"|(?i:(milli|centi|kilo)?(second|minute|gram|met(er|re)|lit(er|re)|volt|amp(ere)?|watt|newton|joule|pascal)s?)"
    r"|(?i:celsius|fahrenheit|kelvin|degrees|radians|percent|hertz)|[kMm][NJW]|[kcm]?[gmN]/[kcm]?[msh]\^?[23²³]?"
)
_WORD = re.compile(r"\W*[^\W\d]")
_MOST_HEADINGS = 6
_FEWEST_TO_JUDGE = 10  # rows


@dataclass(frozen=True)
class Layout:
    names: list[str]  # empty for a column that has none
    numeric: list[int]  # the places that hold numbers
    header: Row | None
    body: list[Row]  # the first rows of data
    notes: list[str]


def find_layout(head: Sequence[Row], spaced: bool = False) -> Layout:
    """`spaced` says that spaces part the cells, so that a sentence falls into cells too."""
    rows = [row for row in head if row.filled]
    plain = [row for row in rows if not row.is_comment] or rows
    if not rows:
        raise InputError("holds no rows of data")
    limits.check("columns", _usual(len(row.cells) for row in plain), limits.COLUMNS)
    kind = dict(zip((row.line for row in rows), kinds([row.cells for row in rows]), strict=True))
    numbered = [row for row in rows if Kind.NUMBER in kind[row.line] and not _is_prose(row)]
    numeric = _numeric_places(numbered, rows, kind)
    sample = numbered if numeric else plain
    width = _usual(len(row.cells) for row in sample)
    numeric = [place for place in numeric if place < width]

    header, start = _split(rows, sample, numeric, kind, width, spaced)
    body = [row for row in rows if row.line >= start]
    if not body or (len(rows) == 1 and not numeric):
        raise InputError(f"holds no rows of data, only {quoted([rows[0].text])}")
    notes = []
    if skipped := [row for row in rows if row.line < start and row is not header]:
        notes.append(f"Skipped above the data: {quoted([row.text for row in skipped])}.")
    if header is None:
        names = _made_up_names(body, width)
        notes.append(f"No line names the columns, so they are called {quoted([n for n in names if n])}.")
    else:
        if not any(kind[header.line][p : p + 1] == [Kind.TEXT] for p in numeric):
            notes.append(f"Line {header.line} was taken for the names of the columns.")
        names = _names(header, [row for row in sample if row.line >= start] or body, width)
    return Layout(names, numeric, header, body, notes)


def _usual(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(reversed(tally), key=tally.__getitem__)  # in a tie the later rows win: titles come first


def _is_prose(row: Row) -> bool:
    """A comment, as opposed to a row that starts with a label such as #1 or #ff0000."""
    return row.is_comment and not (re.fullmatch(r"#[0-9a-fA-F]+", row.cells[0]) and row.filled > 1)


def _numeric_places(numbered: list[Row], rows: list[Row], kind: dict[int, list[Kind]]) -> list[int]:
    if not numbered:
        return []
    width = _usual(len(row.cells) for row in numbered)
    full = [row for row in rows if len(row.cells) == width and not _is_prose(row)]
    first = next(row.line for row in numbered if len(row.cells) == width)
    if sum(row.line < first and kind[row.line].count(Kind.TEXT) == width for row in full) <= _MOST_HEADINGS:
        full = [row for row in full if row.line >= first]
    columns = zip(*(kind[row.line] for row in full), strict=True)
    return [p for p, own in enumerate(columns) if own.count(Kind.NUMBER) >= max(1, own.count(Kind.TEXT))]


def _split(
    rows: list[Row],
    sample: list[Row],
    numeric: list[int],
    kind: dict[int, list[Kind]],
    width: int,
    spaced: bool,
) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the first line of data."""
    usual_fill = _usual(row.filled for row in sample)
    if not numeric:
        header = next(row for row in sample if row.filled >= usual_fill)
        return header, header.line + 1

    def count(row: Row, wanted: Kind) -> int:
        return sum(kind[row.line][place] is wanted for place in numeric if place < len(row.cells))

    def words(row: Row) -> int:
        own = kind[row.line]
        return sum(own[p] is Kind.TEXT and bool(_WORD.match(row.cells[p])) for p in numeric if p < len(own))

    def could_name(row: Row) -> bool:
        named = _uncommented(row)
        if spaced or _is_prose(row):
            fits = width in (named.filled, row.filled) or (named.filled == width - 1 and not row.is_comment)
            fits &= not (spaced and row.is_comment and named.filled != width)
        else:
            fits = 2 * named.filled > usual_fill or (not row.cells[0] and named.filled == width - 1)
        fits &= named.filled > 1 or width == 1 or not row.cells[0]
        return fits and (
            words(row) > 0 or count(row, Kind.TEXT) > count(row, Kind.NUMBER) or _is_short(row, width, kind)
        )

    sure = (
        r for r in sample if r.filled >= usual_fill and len(r.cells) == width and count(r, Kind.NUMBER) and not words(r)
    )
    anchor = next(sure, sample[-1])
    above = [row for row in rows if row.line < anchor.line]
    if candidates := [row for row in above if could_name(row)]:
        header = max(
            candidates,
            key=lambda row: (
                not count(row, Kind.NUMBER),
                not _is_prose(row) or row is above[-1],
                not _is_units(row),
                min(len(set(_uncommented(row).cells) - {""}), width),
                not _is_prose(row),
                -row.line if _is_units(row) else row.line,  # names such as Volts stand above units such as V
            ),
        )
        below = [row for row in above if row.line > header.line]
        data = (
            r
            for r in below
            if not _is_prose(r)
            and (count(r, Kind.NUMBER) or not count(r, Kind.TEXT))
            and not _is_rule(r)
            and not _is_units(r)
        )
        return header, next(data, anchor).line
    first = anchor
    for row in reversed(above):
        if (
            _is_prose(row)
            or len(row.cells) != width
            or words(row)
            or not count(row, Kind.NUMBER) + count(row, Kind.MISSING)
        ):
            break
        first = row
    below = [row for row in sample if row.line > first.line and len(row.cells) == len(first.cells)]
    if _is_numbered_header(first, below) or _names_the_labels(first, below, numeric):
        return first, first.line + 1
    return None, first.line


def _is_short(row: Row, width: int, kind: dict[int, list[Kind]]) -> bool:
    return len(row.cells) == width - 1 and set(kind[row.line]) == {Kind.TEXT}


def _is_units(row: Row) -> bool:
    units = sum(bool(_UNIT_OR_TYPE.fullmatch(cell)) for cell in row.cells)
    return 3 * units >= 2 * len(row.cells) and not any(re.match(r"[-+(]?\.?\d(?!/)|\?", c) for c in row.cells)


def _is_rule(row: Row) -> bool:
    return bool(re.fullmatch(r"[-=_:+ ]*[-=_]{2}[-=_:+ ]*", row.text[:200]))


def _is_numbered_header(row: Row, below: list[Row]) -> bool:
    """Names that are years, or the 0, 1, 2 that pandas gives to nameless columns."""

    def counts_up(cells: list[str], start: int) -> bool:
        return cells == [str(start + step) for step in range(len(cells))]

    skip = 0 if row.cells[0].isdecimal() else 1
    names = row.cells[skip:]
    if len(names) < (2 if skip else 3) or not below or not re.fullmatch(r"0|(19|20)[0-9][0-9]", names[0]):
        return False
    unlike_the_rest = any(all(other.cells[p] != row.cells[p] for other in below) for p in range(skip, len(row.cells)))
    follows_on = counts_up(below[0].cells[skip:], int(names[0]) + 1) or counts_up(
        below[0].cells[skip:], int(names[0]) + len(names)
    )
    could_be_data = names[0] == "0" and row.cells[0] not in ("", "0")
    return counts_up(names, int(names[0])) and unlike_the_rest and not follows_on and not could_be_data


def _names_the_labels(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Evenly rising numbers, such as wavelengths, and above a column of classes a word that is none of them."""

    def is_name(place: int) -> bool:
        classes = Counter(other.cells[place].lower() for other in below)
        return (
            bool(_WORD.match(row.cells[place]))
            and row.cells[place].lower() not in classes
            and 4 * len(classes) <= len(below)
        )

    names = [row.cells[place] for place in numeric if any(row.cells[place : place + 1])]
    steps = {float(b) - float(a) for a, b in pairwise(names)} if all(map(str.isdecimal, names)) else set()
    rises = steps == {1} or (len(names) > 2 and len(steps) == 1 and min(steps) > 0)
    texts = [place for place in range(len(row.cells)) if place not in numeric]
    return rises and len(below) >= _FEWEST_TO_JUDGE and bool(texts) and all(map(is_name, texts))


def _uncommented(row: Row) -> Row:
    """A row of names without the mark that numpy and MATLAB put before it."""
    if not row.is_comment or re.match(r"[#%] ?of ", row.cells[0]):  # as in "# of rooms"
        return row
    first = row.cells[0].lstrip("#%/ ")
    return Row(row.line, [first, *row.cells[1:]] if first else row.cells[1:])


def _made_up_names(body: list[Row], width: int) -> list[str]:
    used = [place for place in range(width) if any(any(row.cells[place : place + 1]) for row in body)]
    names = dict(zip(used, default_names(len(used)), strict=False))
    return [names.get(place, "") for place in range(width)]


def _names(header: Row, body: list[Row], width: int) -> list[str]:
    if header.cells[0] not in ("#", "%") or len(header.cells) > width:  # alone, these signs are names
        header = _uncommented(header)
    names = [tidy(cell) for cell in header.cells[: max(width, header.reach)]]
    longer = next((row for row in body if len(names) < row.reach <= width), None)
    if longer is None:
        return names
    if len(names) == width - 1 and _names_rows([row.cells[0] for row in body]):
        return ["", *names]  # R writes no name above its row names
    raise InputError(
        f"line {header.line} names {len(names)} columns, but line {longer.line} has {longer.reach} cells; "
        "name every column, and put quotes round any cell that holds the separator"
    )


def _names_rows(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells)

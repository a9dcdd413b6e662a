"""A check of a MATLAB file's framing, because scipy's reader crashes the process on a wrong tag."""

import struct
import zlib
from collections.abc import Iterator

from gradviz.engine import limits

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHAR_CLASS, _SPARSE_CLASS, _LAST_NUMERIC_CLASS = 4, 5, 15
_COMPLEX_FLAG = 0x800


def check_framing(contents: bytes) -> None:
    """Raises ValueError unless every array of a version 5 to 7 file has the parts that its class needs."""
    order = "<" if contents[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">"
    for kind, body in _elements(memoryview(contents)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            unpacked = zlib.decompressobj().decompress(body, limits.FILE_BYTES)
            kind, body = next(_elements(memoryview(unpacked), order))
        if kind == _MATRIX:
            _check_array(body, order)


def _check_array(body: memoryview, order: str) -> None:
    parts = list(_elements(body, order))
    if not parts:
        return
    (flags,) = struct.unpack_from(order + "I", parts[0][1])
    array_class, kinds = flags & 0xFF, [kind for kind, _ in parts]
    sound = len(parts[0][1]) == 8 and set(kinds) <= {*_PLAIN_TYPES, _MATRIX}
    if _CHAR_CLASS <= array_class <= _LAST_NUMERIC_CLASS:
        needed = 4 + 2 * (array_class == _SPARSE_CLASS) + bool(flags & _COMPLEX_FLAG)
        sound = sound and len(parts) == needed and _MATRIX not in kinds and len(parts[1][1]) >= 8
    if not sound:
        raise ValueError("an array has the wrong parts")
    for kind, part in parts:
        if kind == _MATRIX:
            _check_array(part, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    place = 0
    while place + 8 <= len(data):
        kind, size = struct.unpack_from(order + "II", data, place)
        if kind >> 16:  # a small element shares its eight bytes with its tag
            yield kind & 0xFFFF, data[place + 4 : place + 4 + min(kind >> 16, 4)]
            place += 8
            continue
        if place + 8 + size > len(data):
            raise ValueError("an array is cut short")
        yield kind, data[place + 8 : place + 8 + size]
        place += 8 + size + (0 if kind == _COMPRESSED else -size % 8)

"""Failures while reading or writing, turned into one message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gradviz.engine import errors, limits
from gradviz.engine.errors import InputError


@contextmanager
def naming_file(place: str | Path) -> Iterator[None]:
    """Puts the place in front of any failure to read."""
    with errors.naming(place):
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot be opened: {cause(error)}") from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Goes round a library's reader of a binary format, which may raise anything on a damaged file."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        raise InputError(f"is damaged, or is not {kind} ({str(error)[:200]})") from None


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def check_file(path: Path, largest: int | None = None) -> None:
    if "\0" in str(path) or not path.exists():
        raise InputError("there is no such file")
    if not path.is_file():
        raise InputError("is a folder, not a file" if path.is_dir() else "is not an ordinary file")
    if path.stat().st_size == 0:
        raise InputError("is empty")
    limits.check("bytes", path.stat().st_size, largest or limits.FILE_BYTES)

"""Writing a file so that it is either wholly new or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gradviz.engine.errors import InputError
from gradviz.files.failures import cause


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yields an empty temporary file with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the new contents
    temporary = target.parent / f".gradviz-{secrets.token_hex(6)}{Path(path).suffix}"
    try:
        _check_replaceable(target)
        # Made here, so that a bad folder is reported even where the writer would fail silently.
        temporary.touch(exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {cause(error)}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _check_replaceable(target: Path) -> None:
    if not target.parent.is_dir():
        raise OSError("its folder does not exist")
    if target.exists() and not target.is_file():
        raise OSError("it is a folder" if target.is_dir() else "it is not an ordinary file")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")

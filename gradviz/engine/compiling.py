"""How the engine's arithmetic is compiled: numba's options, its disk cache, and dispatch by type."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from numba.extending import overload, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counts. Full fastmath would drop the NaN checks.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_INLINE = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
_COMPILED_SOURCES = ("compiling.py", "machine.py", "loop.py", "orders.py", "models/*.py", "rules/*.py")


def _cache_folder() -> str:
    # numba notices edits only to a kernel's own file, so the folder is named after all that kernels call.
    engine = Path(__file__).parent
    sources = sorted(path for pattern in _COMPILED_SOURCES for path in engine.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    return str(Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("gradviz")) / digest)


_CACHE_FOLDER = _cache_folder()


def kernel(function: F) -> F:
    """An entry point from Python: compiled on first use, kept on disk, and run without the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every launch
        compiled.enable_caching()
    numba.config.CACHE_DIR = usual_folder
    return compiled


def inline(function: F) -> F:
    """A plain function that kernels can call too."""
    return register_jitable(**_INLINE)(function)


def by_type(generic: F) -> F:
    """Inside kernels, a call goes to the function that `implements` it for the first argument's class.

    Passing functions as arguments would do the same, but misses the disk cache on every launch.
    """
    implementations: dict[type, Callable[..., Any]] = {}

    @overload(generic, jit_options=_INLINE, strict=False)
    def choose(first: Any, *others: Any) -> Callable[..., Any]:
        return implementations[first.instance_class]

    generic.implementations = implementations  # type: ignore[attr-defined]
    return generic


def implements(generic: Any, *kinds: type) -> Callable[[F], F]:
    def register(function: F) -> F:
        generic.implementations.update(dict.fromkeys(kinds, function))
        return function

    return register

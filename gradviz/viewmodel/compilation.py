"""Whether numba is compiling, so that the window can say why it waits."""

from numba.core import event


class _Depth(event.Listener):
    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1


_compilations = _Depth()
event.register("numba:compile", _compilations)


def is_compiling() -> bool:
    return _compilations.depth > 0

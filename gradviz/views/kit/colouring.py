"""Arrays of colours, as 0xAARRGGBB."""

import numpy as np
from PySide6.QtGui import QColor

from gradviz.engine.arrays import Array


def blend(low: str, high: str, shares: Array, brightness: Array | float = 1.0) -> Array:
    """Opaque colours between two; transparent where the share is NaN."""
    one, other = (np.array(QColor(colour).getRgb()[:3]) for colour in (low, high))  # type: ignore[index]
    known = np.nan_to_num(shares)
    red, green, blue = (
        np.clip((a + known * (b - a)) * brightness, 0, 255).astype(np.uint32) for a, b in zip(one, other, strict=True)
    )
    return np.where(np.isnan(shares), 0, 0xFF000000 | red << 16 | green << 8 | blue).astype(np.uint32)


def tint(colours: list[str], which: Array, opacity: Array) -> Array:
    table = np.array([QColor(colour).rgb() & 0xFFFFFF for colour in colours], np.uint32)
    return table[which] | (opacity * 255).astype(np.uint32) << 24

"""Frames to GIF or MP4, one at a time, so that memory does not grow with the film's length."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.errors import InputError
from gradviz.files.atomic import atomic_path

FRAME_RATES = {".gif": 20, ".mp4": 30}  # a GIF counts time in hundredths of a second


def write_video(path: Path, sample: Array, frames: Iterable[Array]) -> None:
    """Frames are rows × columns × RGBA bytes. A GIF takes its 256 colours from `sample`, which is not shown."""
    import av

    suffix = path.suffix.lower()
    rate, is_gif = FRAME_RATES[suffix], suffix == ".gif"
    if not is_gif:
        sample, frames = _even(sample), map(_even, frames)
    with atomic_path(path) as temporary:
        try:
            with av.open(str(temporary.absolute()), "w", options={} if is_gif else {"movflags": "faststart"}) as film:
                stream: Any = film.add_stream("gif" if is_gif else "libx264", rate)
                stream.height, stream.width = sample.shape[:2]
                stream.pix_fmt = "pal8" if is_gif else "yuv420p"
                stream.options = {} if is_gif else {"crf": "18", "preset": "veryfast"}
                if not is_gif:
                    stream.codec_context.colorspace = 6  # BT.601, which the conversion uses; players guess otherwise
                timed = (_frame(pixels, place, rate) for place, pixels in enumerate(frames))
                for frame in _in_palette(timed, _frame(sample, 0, rate)) if is_gif else timed:
                    film.mux(stream.encode(frame))
                film.mux(stream.encode())
        except av.FFmpegError as error:
            raise InputError(f"{path}: cannot be written: {str(error.strerror).lower()}") from None


def _even(pixels: Array) -> Array:
    """Players want H.264 with even sides."""
    rows, columns = pixels.shape[:2]
    return np.pad(pixels, ((0, rows % 2), (0, columns % 2), (0, 0)), "edge") if rows % 2 or columns % 2 else pixels


def _frame(pixels: Array, place: int, rate: int) -> Any:
    from av import VideoFrame

    frame = VideoFrame.from_ndarray(pixels, "rgba")
    frame.pts, frame.time_base = place, Fraction(1, rate)
    return frame


def _in_palette(frames: Iterable[Any], sample: Any) -> Iterator[Any]:
    """With one palette for the whole film, the encoder stores only what changes."""
    from av.filter import Graph

    graph = Graph()
    about = {"width": sample.width, "height": sample.height, "format": sample.format, "time_base": sample.time_base}
    colours, pictures = graph.add_buffer(**about), graph.add_buffer(**about)
    choose, apply = graph.add("palettegen"), graph.add("paletteuse", "dither=none:diff_mode=rectangle")
    sink = graph.add("buffersink")
    colours.link_to(choose)
    pictures.link_to(apply, 0, 0)
    choose.link_to(apply, 0, 1)
    apply.link_to(sink)
    graph.configure()
    colours.push(sample)
    colours.push(None)
    for frame in frames:
        pictures.push(frame)
        yield sink.pull()

"""`gradviz render`."""

import os
import subprocess
import sys
from pathlib import Path

import av
import pytest
from PySide6.QtGui import QImage

from gradviz.cli import main

CLEAN = str(Path(__file__).parents[1] / "cases/inputs/clean.csv")


def render(path, *options):
    assert main(["render", CLEAN, "--out", str(path), *options]) == 0
    return path


def test_it_needs_no_display_and_says_nothing(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    done = subprocess.run(
        [sys.executable, "-m", "gradviz", "render", CLEAN, "--out", str(tmp_path / "a.png")],
        env={name: value for name, value in os.environ.items() if name not in hidden},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert QImage(str(tmp_path / "a.png")).size().toTuple() == (1280, 720)


def test_every_usual_view_is_drawn_at_the_last_update(gui, tmp_path):
    svg = render(tmp_path / "a.svg").read_text("utf-8")
    assert all(title in svg for title in ("Weight space", "Data", "Learning curves", "Error surface", "Last update"))


def test_one_view_at_one_update(gui, tmp_path):
    options = ("--view", "weights", "--size", "400x300", "--at")
    start, later, again, last, beyond = (
        QImage(str(render(tmp_path / "a.png", *options, at))) for at in ("0", "9", "9", "999999999", "9" * 400)
    )
    assert start.size().toTuple() == (400, 300) and start != later == again != last == beyond
    assert "Learning curves" not in render(tmp_path / "a.svg", *options, "0").read_text("utf-8")


@pytest.mark.parametrize(("name", "size"), [("a.gif", (321, 181)), ("a.MP4", (322, 182))])
def test_a_film_has_the_length_asked_for(gui, tmp_path, name, size):
    with av.open(str(render(tmp_path / name, "--seconds", "0.5", "--size", "321x181"))) as film:
        assert film.duration / av.time_base == pytest.approx(0.5, abs=0.02)
        assert (film.streams.video[0].width, film.streams.video[0].height) == size


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.png", ["--view", "wieghts"], "did you mean 'weights'"),
        ("a.png", ["--view", "network"], "does not apply"),
        ("a.png", ["--at", "-1"], "0 or more"),
        ("a.png", ["--size", "9000x100"], "8192"),
        ("a.png", ["--size", "0x0"], "8192"),
        ("a.gif", ["--seconds", "nan"], "must last"),
        ("a.jpg", [], "must end in .png"),
        ("nowhere/a.pdf", [], "folder does not exist"),
        ("nowhere/a.mp4", [], "folder does not exist"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(gui, tmp_path, capsys, name, options, cause):
    assert main(["render", CLEAN, "--out", str(tmp_path / name), *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and CLEAN not in line and not (tmp_path / name).exists()

"""The Lessons menu."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gradviz.app.window import MainWindow


def add_lesson_commands(window: "MainWindow") -> None:
    commands, editor = window.commands, window.session.editor
    commands.add("Lessons", "next scene", "Next scene", lambda: editor.go_to(editor.state.place + 1), "PgDown")
    commands.add("Lessons", "last scene", "Previous scene", lambda: editor.go_to(editor.state.place - 1), "PgUp")

"""The File menu's commands for opening and saving."""

from typing import TYPE_CHECKING

from gradviz.app.filing.recent import add_recent_menu

if TYPE_CHECKING:
    from gradviz.app.window import MainWindow


def add_file_commands(window: "MainWindow") -> None:
    commands, importer, menu = window.commands, window.importer, window.commands.menus["File"]
    commands.add("File", "open", "Open…", importer.choose_file, "Ctrl+O")
    add_recent_menu(menu, importer.open)
    window.recovery.add_menu(menu)
    commands.add("File", "paste", "Paste a table…", importer.paste, "Ctrl+V")
    commands.separate("File")
    commands.add("File", "save", "Save", window.files.save, "Ctrl+S")
    commands.add("File", "save as", "Save as…", window.files.save_as, "Ctrl+Shift+S")
    commands.separate("File")
    window.sidebar.data.open_asked.connect(importer.choose_file)
    window.sidebar.data.columns_asked.connect(importer.choose_columns)

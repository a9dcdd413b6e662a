"""The main window: actions, control panels, dialogs and picture export."""

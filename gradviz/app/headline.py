"""The experiment's title, and a sentence on what to watch."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from gradviz.viewmodel.session import Session
from gradviz.views.kit.controls import having
from gradviz.views.kit.style import Style
from gradviz.views.kit.view import plain_label


def describe(session: Session) -> str:
    """For an experiment that comes with no words of its own."""
    if session.snapshot is None:
        return ""
    problem = session.selected.problem
    dataset, classes = problem.dataset, problem.classes
    if problem.variables:
        return f"f({', '.join(problem.variables)}) = {problem.model.formula}"
    if problem.data.signal:
        return f"An adaptive filter of {len(dataset.features)} taps learns from {problem.rows:,} samples."
    aim = f"to predict {', '.join(dataset.target_names)}"
    if classes:
        aim = (
            f"to tell “{classes[1]}” from “{classes[0]}”"
            if len(classes) == 2
            else f"to tell {len(classes)} classes apart"
        )
    names = [name.replace("_", " ") for name in dataset.features]
    inputs = (
        " and ".join(filter(None, [", ".join(names[:-1]), names[-1]])) if len(names) <= 4 else f"{len(names)} features"
    )
    return f"Learning {aim} by {inputs}, on {problem.rows:,} row{'s' * (problem.rows > 1)}."


class Headline(QWidget):
    def __init__(self, session: Session, views_menu: QMenu | None = None) -> None:
        """Without a menu it has no controls, as in an exported picture."""
        super().__init__()
        self.session = session
        self.title, self.sentence = plain_label(), plain_label(wrap=True, role="muted")
        words, row = QVBoxLayout(), QHBoxLayout(self)
        words.setSpacing(0)
        words.addWidget(self.title)
        words.addWidget(self.sentence)
        row.setContentsMargins(4, 0, 0, 0)
        row.addLayout(words, 1)
        if views_menu:
            button = having(
                QToolButton(), text="Views ▾", toolTip="Choose the views on the board", accessibleName="Views"
            )
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setMenu(views_menu)
            row.addWidget(button, 0, Qt.AlignmentFlag.AlignBottom)
        session.settings_changed.connect(self.sync)

    def restyle(self, style: Style) -> None:
        self.title.setFont(style.font(1.3, bold=True))
        self.sentence.setFont(style.font(1.04))

    def sync(self) -> None:
        self.title.setText(self.session.experiment.title or "Untitled experiment")
        self.sentence.setText(self.session.editor.scene.text or describe(self.session))

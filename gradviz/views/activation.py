"""The activation function, with the current sample on it."""

from functools import lru_cache

import numpy as np

from gradviz.engine.pictures.activation import activation_graph
from gradviz.engine.pictures.geometry import bounding
from gradviz.viewmodel.session import Session
from gradviz.viewmodel.snapshot import Snapshot
from gradviz.views.kit.plot import Plot
from gradviz.views.kit.shapes import Dots, Entry, Key, Stroke
from gradviz.views.kit.view import View

_REACH = {"logistic": 6.0, "network": 5.0}


class ActivationView(View):
    name = "activation"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = self.add(Plot())
        self._graph = lru_cache(maxsize=1)(activation_graph)

    def draw(self, snapshot: Snapshot) -> None:
        own, theme = self.session.selected, self.look_style.theme
        problem = own.problem
        reach = 1.5 * max(map(abs, snapshot.section.frame[2:])) if snapshot.section and not problem.classes else 2.0
        name, points = self._graph(problem, _REACH.get(problem.kind, reach))
        self.set_title(own)
        self.plot.label("net input s", "output y")
        rect = self.plot.frame(bounding(points, 0.08))
        entries = [Entry(name, self.colour(own))]
        shapes = [
            Stroke(
                np.array([[0, rect.bottom], [0, rect.top], [np.nan] * 2, [rect.left, 0], [rect.right, 0]]),
                theme.rule,
                1,
            ),
            Stroke(points, self.colour(own), 2.6, name="activation"),
        ]
        self.plot.sheet.shapes = [*shapes, Key(entries, (0, 0))]
        if problem.is_neuron and len(own.sample_rows) and own.step and not self.session.is_quizzing:
            here = np.column_stack([own.step.net_inputs, own.step.outputs[:, 0]])
            self.plot.sheet.shapes.append(Dots(here, theme.ink, 13, ring=2, name="sample"))
            entries.append(Entry("this sample", theme.ink, "o", ring=1.6))

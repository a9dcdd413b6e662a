"""Every view, by name. A view's module is imported when it is first shown."""

import importlib

from gradviz.viewmodel.session import Session
from gradviz.views.kit.view import View

_CLASSES = {
    "weights": "weight_space.WeightSpace",
    "profile": "profile.ProfileView",
    "surface": "surface_3d.Surface3D",
    "data": "data_space.DataSpace",
    "curve": "learning_curve.LearningCurve",
    "inspector": "inspector.Inspector",
    "table": "rows_table.RowsTable",
    "activation": "activation.ActivationView",
    "network": "network.NetworkView",
    "parabola": "parabola.ParabolaView",
    "signal": "signal_view.SignalView",
    "flow": "flow.FlowView",
    "theory": "theory.TheoryView",
    "modes": "modes.ModesView",
    "sweep": "sweep.SweepView",
    "dimensions": "dimensions.DimensionsView",
    "robustness": "robustness.RobustnessView",
}


def make_view(name: str, session: Session) -> View:
    module, kind = _CLASSES[name].split(".")
    return getattr(importlib.import_module(f"gradviz.views.{module}"), kind)(session)

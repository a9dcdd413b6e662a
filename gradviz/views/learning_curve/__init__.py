"""Learning curves."""

from gradviz.views.learning_curve.view import LearningCurve

__all__ = ["LearningCurve"]

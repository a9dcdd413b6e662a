"""Weight space, with each run's path over the contours of the loss."""

from gradviz.views.weight_space.view import WeightSpace

__all__ = ["WeightSpace"]

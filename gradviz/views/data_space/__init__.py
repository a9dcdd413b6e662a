"""The data, with what each run makes of it."""

from gradviz.views.data_space.view import DataSpace

__all__ = ["DataSpace"]

"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[float], object]  # given the share done, or a negative number if unknown; it may raise to cancel

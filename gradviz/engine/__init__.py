"""Experiments and their training: numpy and numba, no Qt and no files."""

"""Data sets, lessons and icons."""

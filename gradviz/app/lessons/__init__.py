"""Lessons in the window: the gallery, moving between scenes, and authoring."""

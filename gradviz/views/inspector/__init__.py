"""The update at the cursor, worked through for checking with a pencil."""

from gradviz.views.inspector.view import Inspector

__all__ = ["Inspector"]

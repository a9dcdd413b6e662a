import pytest

from gradviz.files.documents import open_document


@pytest.fixture
def lesson(open_app):
    """The first lesson, paused at its start."""
    return open_app(open_document("lesson:parabola"))

"""What every view is built from: a style, shapes, a painter for them, and the frames they go in."""

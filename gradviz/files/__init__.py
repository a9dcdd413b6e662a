"""Reading and writing tables, experiments and results. No Qt."""

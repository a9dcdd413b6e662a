"""Pictures, films, tables and sound, out of an experiment."""

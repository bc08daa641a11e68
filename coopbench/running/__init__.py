"""Playing a plan into a folder."""

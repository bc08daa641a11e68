"""Whether a folder is sound, and whether it is a complete run of a suite."""

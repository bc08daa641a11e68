"""Python functions and classes as players."""

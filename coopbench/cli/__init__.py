"""The command line: a thin layer over the public functions."""

from .flags import main

__all__ = ["main"]

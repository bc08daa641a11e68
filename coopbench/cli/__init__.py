"""The command line: a thin layer over the public functions."""

from .commands import main

__all__ = ["main"]

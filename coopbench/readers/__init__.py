"""Replies into moves. Readers decide scores, so one that has been released never changes."""

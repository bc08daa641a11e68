"""Replies into moves. Readers decide scores, so a game that reads in a new way needs a new version."""

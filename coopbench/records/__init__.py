"""Run folders: writing, reading and checking them."""

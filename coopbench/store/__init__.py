"""Run folders: reading them, and writing them."""

"""`verify`, which checks folders, and `check`, which checks games."""

"""One episode: dealing it, stepping it and replaying it. Nothing here calls a model."""

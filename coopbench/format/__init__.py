"""The format of run folders: every stored model, the upgrades from older formats, and the JSON Schemas."""

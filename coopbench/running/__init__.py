"""A run in progress: from a plan to its folder, the checks before the first call, and the play."""

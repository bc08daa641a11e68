"""From a plan to finished episodes: stepping one, running many, and the calls to players."""

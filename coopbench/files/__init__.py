"""Files other than run folders: those that users write, those written for them, and caches."""

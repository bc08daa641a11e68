"""What plugin authors implement: games, players, measures, sources of outside data, and the hooks."""

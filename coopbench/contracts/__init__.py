"""What plugin authors implement and call: games, players, metrics, the hooks, and the parsers of replies."""

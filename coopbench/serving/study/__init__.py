"""People playing in the browser."""

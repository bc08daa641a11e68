"""What providers send back, turned into replies and faults."""

"""One call to a model or an agent: its transport, retries, token limits, price and budget."""

"""Games for agents in other programs, which come for their requests over the network."""

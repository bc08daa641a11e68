"""Recorded people: their games, and a model of their moves."""

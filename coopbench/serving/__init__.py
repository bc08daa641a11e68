"""Servers: studies for people in the browser, and OpenEnv for agents in other programs."""

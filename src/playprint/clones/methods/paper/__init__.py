"""Freitas's method: a separate feed-forward network for each player."""

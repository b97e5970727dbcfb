"""Habits: the situations in which a player acts differently, by subgroup discovery and a held-out test."""

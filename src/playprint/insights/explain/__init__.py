"""Habits: the situations in which a player acts differently."""

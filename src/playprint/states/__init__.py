"""From what a player saw to a few discrete states."""

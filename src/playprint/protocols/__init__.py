"""What a file format and a game have in common."""

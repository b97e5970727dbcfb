"""How good clones are: on recorded play, in the game, and in the eyes of people."""

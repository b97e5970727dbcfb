"""How differently players play, and whether each difference is real."""

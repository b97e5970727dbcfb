"""The default method: one network for all the players, and a style vector for each."""

"""Which names are one person, and which name is several."""

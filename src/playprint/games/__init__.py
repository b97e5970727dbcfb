"""Games, and the scripted players that play them."""

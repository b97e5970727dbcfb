"""The data model: one row is what a player saw, and the action chosen on seeing it."""

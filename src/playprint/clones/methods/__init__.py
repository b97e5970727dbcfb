"""The ways to make a clone."""

"""Clones that learn from a person during their matches, in a process of their own."""

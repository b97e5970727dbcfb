"""Clones as files that run without Python."""

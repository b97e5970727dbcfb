"""Freitas's recognition study: its answers, and their tests."""

"""Observations and actions as small integers, learned without knowing who played."""

"""Matplotlib figures. Presenters import these modules only when they draw, since Matplotlib is slow to load."""

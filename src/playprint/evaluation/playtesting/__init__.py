"""Forecasting how people would fare on levels that only their clones have played."""

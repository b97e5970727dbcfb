"""Counts in, log-likelihood ratios out. These are pure functions on arrays."""

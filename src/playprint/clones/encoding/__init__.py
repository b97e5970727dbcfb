"""Observations, frames and actions as a network's inputs and targets."""

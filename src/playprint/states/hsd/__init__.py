"""Hierarchical state discretisation (Lin, Chiu and Wu, 2021). Only `design` and `states` load without torch."""

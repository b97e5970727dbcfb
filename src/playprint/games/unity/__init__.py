"""A live Unity game, through the protocol of ML-Agents."""

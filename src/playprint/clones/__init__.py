"""Bots that play like the people in a recording. Only training needs torch."""

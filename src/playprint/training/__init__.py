"""Practice: clones play their game, and reinforcement learning brings each to its player's results.

`practice.py` has the loop. `arena.py` and `acting.py` play, in processes of their own, and `learner.py` learns.
"""

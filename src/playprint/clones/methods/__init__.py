"""The ways to make a clone. Each is a `CloneMethod` (`base.py`), listed in `registry.py`.

A method's training loop is `training_loop.py` in its folder. The other modules here serve all of them.
"""

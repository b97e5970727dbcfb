"""Running a trained clone, without torch.

`policy.py` evaluates its network on batches of recorded steps. For play, one decision is written as a small program
(`program.py`) of vector expressions (`expressions.py`). Every export is a translation of that program. Here it is
compiled to a tape of instructions (`tape.py`), which an interpreter runs (`machine.py`).
"""

"""Version 1 of the checkpoint from which an interrupted practice resumes."""

from playprint.storage.forms import Form
from playprint.support.arrays import Floats


class PracticeCheckpointV1(Form, frozen=True):
    task: str  # names the play and the game, so that another task does not resume from it
    steps: int
    seconds: float
    updates: int
    descents: int  # the policy's steps of gradient descent
    weights: dict[str, Floats]
    multipliers: dict[str, Floats]

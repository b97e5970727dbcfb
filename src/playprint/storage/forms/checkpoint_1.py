"""Version 1 of the checkpoint from which an interrupted training of HSD resumes."""

from playprint.storage.forms import Form
from playprint.support.arrays import Floats


class CheckpointV1(Form, frozen=True):
    task: str  # names the play and the options, so that another task does not resume from it
    step: int
    seconds: float
    weights: dict[str, Floats]
    moments: dict[int, dict[str, Floats]]  # Adam's, for each parameter

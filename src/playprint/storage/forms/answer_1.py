"""Version 1 of a survey's answer: one line of JSON."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

from playprint.storage.forms import Form


class AnswerV1(Form, frozen=True, forbid_unknown_fields=False):
    """These keys stand beside `version`."""

    time: datetime
    sitting: str
    participant: str
    match: int
    # Whose clone was red, blue, green and yellow. None is the control.
    clones: Annotated[list[str | None], msgspec.Meta(min_length=4, max_length=4)]
    colour: Literal["red", "blue", "green", "yellow"]
    confidence: Literal["strongly agree", "agree", "partially agree", "disagree"]
    why: str

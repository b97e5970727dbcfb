"""The survey's answers, kept as JSON Lines: one line each, added at once."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec

from playprint.support.errors import PlayprintError, listing

VERSION = 1
Colour = Literal["red", "blue", "green", "yellow"]
Confidence = Literal["strongly agree", "agree", "partially agree", "disagree"]
COLOURS: tuple[Colour, ...] = get_args(Colour)
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)


class _Version(msgspec.Struct):
    version: int


class Answer(msgspec.Struct, frozen=True):
    time: datetime
    sitting: str
    participant: str
    match: int
    clones: Annotated[
        list[str | None], msgspec.Meta(min_length=4, max_length=4)
    ]  # by colour; None is the control
    colour: Colour
    confidence: Confidence
    why: str
    version: int = VERSION

    def __post_init__(self) -> None:
        if self.participant not in self.clones:
            raise ValueError("the participant's clone did not play")

    @property
    def chosen(self) -> str | None:
        return self.clones[COLOURS.index(self.colour)]

    @property
    def is_right(self) -> bool:
        return self.chosen == self.participant


def append(path: Path, answer: Answer) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            was_cut_short = file.read() not in (b"", b"\n")
            file.write(b"\n" * was_cut_short + msgspec.json.encode(answer) + b"\n")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise PlayprintError(
            f"The answer could not be saved in {path}: {error.strerror}. Mend that, and send it again."
        ) from error


def read(path: Path) -> tuple[list[Answer], list[str]]:
    """Return the answers, and notes."""
    try:
        lines = path.read_text("utf-8-sig", "surrogateescape").split("\n")
    except OSError as error:
        raise PlayprintError(
            f"{path}: {error.strerror}. Give the file that `playprint survey` wrote."
        ) from error
    answers, damaged = [], []
    for number, line in enumerate(lines, start=1):
        try:
            is_later = line.strip() and msgspec.json.decode(line, type=_Version).version > VERSION
            answers += [msgspec.json.decode(line, type=Answer)] if line.strip() and not is_later else []
        except (msgspec.DecodeError, UnicodeError):
            damaged.append(number)
        else:
            if is_later:
                raise PlayprintError(f"{path}, line {number}: a later Playprint wrote it. Upgrade Playprint.")
    if damaged and not answers:
        raise PlayprintError(f"{path} holds something other than a survey's answers. Choose another file.")
    return answers, [f"{path}: passed over as damaged: line {listing(damaged)}."] * bool(damaged)

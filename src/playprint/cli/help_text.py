"""Docstrings as help, in the terms of the command line."""

import re
from collections.abc import Mapping


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.)\s+(?=[A-Z`])", text)


def as_help(text: str, spellings: Mapping[str, str]) -> str:
    """Reword a part of a docstring.

    A sentence that starts with "In Python" is left out. A parameter in backticks takes its spelling on the command
    line, such as `--out`. Other backticks go, and so do quotes around a value that a shell takes without them.
    """
    paragraphs = []
    for paragraph in text.split("\n\n"):
        kept = [sentence for sentence in sentences(paragraph) if not sentence.startswith("In Python")]
        paragraphs.append(" ".join(" ".join(kept).split()))
    text = "\n\n".join(paragraphs)
    text = re.sub(r"`([^`]+)`", lambda found: spellings.get(found[1], found[1]), text)
    return re.sub(r'"([\w.:,=^-]+)"', r"\1", text)

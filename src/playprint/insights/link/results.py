"""What `link` returns."""

from dataclasses import dataclass

from playprint.support.results import Result


@dataclass(frozen=True, kw_only=True)
class Link:
    """Two names, the `probability` that they are one person, and the `evidence` in words."""

    a: str
    b: str
    probability: float
    evidence: str


@dataclass(frozen=True, kw_only=True)
class SharedName:
    """A name, the `probability` that it holds more than one person, and the `evidence` in words."""

    name: str
    probability: float
    evidence: str


@dataclass(frozen=True, kw_only=True)
class Linking(Result):
    """`links` and `shared` have the likeliest first. Whatever they leave out is unlikely.

    Attributes:
        names: How many had play enough to be compared.
        self_recognition: The share of those whose earlier and later play are more alike than the name is to any
            other but the nearest. Where it is low, there is too little play to find most links.
    """

    links: list[Link]
    shared: list[SharedName]
    names: int
    self_recognition: float
    notes: list[str]

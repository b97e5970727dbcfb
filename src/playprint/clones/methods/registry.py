"""The clone methods, by the name that `--method` takes and that stored clones carry."""

from playprint.clones.methods.base import CloneMethod
from playprint.clones.methods.paper.method import PaperMethod
from playprint.clones.methods.styled.method import StyledMethod

METHODS: dict[str, CloneMethod] = {
    "styled": StyledMethod(),
    "paper": PaperMethod(),
}

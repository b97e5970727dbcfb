"""Reads signatures and docstrings from source files.

Importing a verb loads NumPy, Arrow and often more, which takes seconds. The command line needs the parameters of
every verb before it can print any help, so it parses their source, and imports only the verb that it runs.
"""

import ast
import inspect
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import playprint

REQUIRED = inspect.Parameter.empty
_PACKAGE = Path(playprint.__file__).parent


@dataclass(frozen=True)
class VerbParameter:
    """One parameter, as its source declares it.

    Attributes:
        types: The members of its annotation's union, as written there, without None.
        default: A literal, or `REQUIRED`.
        description: Its entry in the docstring, or else empty.
    """

    name: str
    types: frozenset[str]
    default: Any = REQUIRED
    description: str = ""
    is_positional: bool = False
    is_variadic: bool = False


@dataclass(frozen=True)
class VerbSignature:
    """`description` is the docstring before its Args. `reads_play` says that it takes the `ReadOptions` too."""

    description: str
    parameters: list[VerbParameter]
    reads_play: bool


def verb_signature(verb: str) -> VerbSignature:
    function = _definition(f"verbs/{verb}.py", verb)
    assert isinstance(function, ast.FunctionDef)
    docstring = ast.get_docstring(function) or ""
    entries = docstring_entries(docstring, "Args")

    def parameter(argument: ast.arg, default: ast.expr | None, **kind: bool) -> VerbParameter:
        value = REQUIRED if default is None else ast.literal_eval(default)
        types = _union_members(argument.annotation)
        return VerbParameter(argument.arg, types, value, entries.get(argument.arg, ""), **kind)

    declared = function.args
    defaults = [None] * (len(declared.args) - len(declared.defaults)) + declared.defaults
    parameters = [
        parameter(argument, default, is_positional=True)
        for argument, default in zip(declared.args, defaults, strict=True)
    ]
    if declared.vararg:
        parameters.append(parameter(declared.vararg, None, is_positional=True, is_variadic=True))
    parameters += map(parameter, declared.kwonlyargs, declared.kw_defaults)
    reads_play = declared.kwarg is not None and "Unpack[ReadOptions]" in _union_members(
        declared.kwarg.annotation
    )
    return VerbSignature(docstring.partition("\nArgs:\n")[0].strip(), parameters, reads_play)


def reading_options() -> list[VerbParameter]:
    """Return the fields of `ReadOptions`."""
    definition = _definition("formats/options.py", "ReadOptions")
    entries = docstring_entries(ast.get_docstring(definition) or "", "Attributes")
    parameters = []
    for statement in definition.body:
        if isinstance(statement, ast.AnnAssign):
            name = ast.unparse(statement.target)
            types = _union_members(statement.annotation)
            parameters.append(VerbParameter(name, types, default=None, description=entries.get(name, "")))
    return parameters


def docstring_entries(docstring: str, section: str) -> dict[str, str]:
    """Return the text for each name in a section of a Google-style docstring, such as its "Args"."""
    body = docstring.partition(f"\n{section}:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", body, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}


@cache
def shared_descriptions() -> dict[str, str]:
    """Return the text for the arguments that several verbs have."""
    return docstring_entries(ast.get_docstring(_parsed("verbs/__init__.py")) or "", "Args")


def _parsed(file: str) -> ast.Module:
    return ast.parse((_PACKAGE / file).read_bytes())


def _definition(file: str, name: str) -> ast.FunctionDef | ast.ClassDef:
    for statement in _parsed(file).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.name == name:
            return statement
    raise LookupError(f"{file} does not define {name}.")


def _union_members(annotation: ast.expr | None) -> frozenset[str]:
    match annotation:
        case None | ast.Constant(value=None):
            return frozenset()
        case ast.Constant(value=str(quoted)):
            return _union_members(ast.parse(quoted, mode="eval").body)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _union_members(left) | _union_members(right)
    return frozenset([ast.unparse(annotation)])

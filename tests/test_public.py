"""What programs may rely on. Lines may be added to the fixture, but none may be changed or removed."""

import dataclasses
import inspect
import typing

import typer
from helpers import FIXTURES

import playprint
from playprint.cli.commands import app
from playprint.formats.options import ReadOptions

MEMBERS = {
    "Clone": ["act", "reset"],
    "Clones": ["load", "player", "save"],
    "Comparison": ["figure", "to_frame", "to_json"],
    "Model": ["load", "save"],
    "PicabooEnv": ["__init__"],
    "PicabooMatches": ["__init__"],
    "Recording": ["from_arrays", "to_table"],
    "TorcsEnv": ["__init__"],
}


def parameters(name, function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"{name}({'*' if one.kind in (one.KEYWORD_ONLY, one.VAR_KEYWORD) else place} {one.name}{default})"


def fields(kind):
    """Those of a result, and of the records inside it."""
    for inner in typing.get_args(kind):
        yield from fields(inner)
    if dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            yield f"{kind.__name__}.{field.name}"
            yield from fields(field.type)


def surface():
    for name in playprint.__all__:
        yield name
        if inspect.isfunction(thing := getattr(playprint, name)):
            yield from parameters(name, thing)
        elif name != "Recording":
            yield from fields(thing)
        for member in MEMBERS.get(name, []):
            yield from parameters(f"{name}.{member}", getattr(thing, member))
    yield from (f"reading {option}" for option in ReadOptions.__annotations__)
    for name, command in typer.main.get_command(app).commands.items():
        flags = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
        reading = {"--" + option.replace("_", "-") for option in ReadOptions.__annotations__}
        yield from (
            f"playprint {name} {flag}"
            for flag in (flags - reading | {"READING"} if reading <= flags else flags)
        )


def test_the_public_surface_is_as_pinned():
    assert set(surface()) == set((FIXTURES / "public.txt").read_text().splitlines())

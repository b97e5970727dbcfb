"""What programs may rely on. Lines may be added to `public.txt`, but none that was released may go."""

import dataclasses
import inspect
import json
import re
import typing

import gymnasium
import pytest
import typer
from helpers import FIXTURES, ROOT, scripted
from typer.testing import CliRunner

import playprint
from playprint.cli.commands import app
from playprint.formats.options import ReadOptions

METHODS = {
    "Clone": ["act", "policy", "reset"],
    "Clones": ["load", "player", "lobby", "save"],
    "EnvironmentPolicy": ["__call__", "reset"],
    "Model": ["load", "save"],
    "PicabooEnv": ["__init__", "reset", "step"],
    "PicabooMatches": ["__init__", "reset", "step"],
    "Recording": ["from_arrays", "to_table"],
    "TorcsEnv": ["__init__", "reset", "step", "close"],
}
METHODS_OF_A_RESULT = ["figure", "to_frame", "to_json"]
ATTRIBUTES = {
    "Clones": ["method", "notes", "players", "practice"],
    "Model": ["players"],
    "Recording": ["notes", "players", "steps"],
    "recorded()": ["player", "recording"],
}


def lines_of(path):
    return set(path.read_text(encoding="utf-8").splitlines())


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


def protocol_members(name, protocol):
    yield from (f"{name}.{attribute}" for attribute in protocol.__annotations__)
    for member, value in vars(protocol).items():
        if isinstance(value, property):
            yield f"{name}.{member}"
        elif inspect.isfunction(value) and (member == "__call__" or not member.startswith("_")):
            yield from parameters(f"{name}.{member}", value)


def python_names():
    for name in playprint.__all__:
        yield name
        thing, methods = getattr(playprint, name), METHODS.get(name, [])
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
        elif typing.Protocol in thing.__bases__:
            yield from protocol_members(name, thing)
        elif hasattr(thing, "to_json"):
            yield from fields(thing)
            methods = METHODS_OF_A_RESULT
        for method in methods:
            yield from parameters(f"{name}.{method}", getattr(thing, method))
    yield from (f"reading {option}" for option in ReadOptions.__annotations__)


def flags():
    reading = {"--" + option.replace("_", "-") for option in ReadOptions.__annotations__}
    group = typer.main.get_command(app)
    for name in group.list_commands(None):
        own = {
            flag for one in group.get_command(None, name).params for flag in (*one.opts, *one.secondary_opts)
        }
        if reading <= own:
            own = own - reading | {"READING"}
        yield from (f"playprint {name} {flag}" for flag in own)


def what_is_made(folder):
    """`fit` and `clone` return no result, so their JSON and their objects are pinned by running them."""
    play = folder / "play.csv"
    scripted(episodes=1, ann=0).to_csv(play, index=False)
    for command in ["fit"], ["clone", "--train-steps", "1"]:
        printed = CliRunner().invoke(app, [*command, str(play), "--out", str(folder / command[0]), "--json"])
        for key, value in json.loads(printed.stdout).items():
            yield f"playprint {command[0]} prints {key}: {type(value).__name__}"
    made = {
        "Clones": playprint.Clones.load(folder / "clone"),
        "Model": playprint.Model.load(folder / "fit"),
        "Recording": playprint.read(play),
        "recorded()": playprint.recorded(gymnasium.make("CartPole-v1")),
    }
    for name, attributes in ATTRIBUTES.items():
        yield from (f"{name}.{attribute}" for attribute in attributes if hasattr(made[name], attribute))


def surface(folder):
    return {*python_names(), *flags(), *what_is_made(folder)}


def test_the_public_surface_is_as_pinned(tmp_path):
    assert surface(tmp_path) == lines_of(FIXTURES / "public.txt")


def test_no_released_line_is_gone():
    releases = list((FIXTURES / "released").glob("public-*.txt"))
    assert releases
    for release in releases:
        assert lines_of(release) - lines_of(FIXTURES / "public.txt") == set(), release.name


@pytest.mark.parametrize(
    ("spoken_as", "pinned_as"),
    [
        ("playprint", ""),
        ("result", "Comparison."),
        ("match", "Match."),
        ("clone", "Clone."),
        *((name, f"{name}.") for name in ("Clones", "Model", "Recording")),
    ],
)
def test_whatever_the_manual_uses_is_pinned(spoken_as, pinned_as):
    """The pages on extending Playprint and on its methods also speak of its insides."""
    pages = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.name != "architecture.md")]
    manual = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    code = " ".join(re.findall(r"```python\n.*?```", manual, re.S) + re.findall(r"`[^`\n]+`", manual))
    used = set(re.findall(rf"\b{spoken_as}\.([A-Za-z]\w+)", code)) - {"toml", "formats", "games", "json"}
    pinned = {line.partition("(")[0] for line in lines_of(FIXTURES / "public.txt")}
    assert used
    assert {pinned_as + name for name in used} - pinned == set()

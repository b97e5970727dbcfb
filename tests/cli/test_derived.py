"""Commands are made by parsing the verbs' source. Here they are held to the verbs as Python imports them."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import playprint
from playprint.cli.commands import COMMANDS, app
from playprint.formats.options import ReadOptions

GROUP = typer.main.get_command(app)
REQUIRED = inspect.Parameter.empty
# The only differences. A command cannot return a model or clones, and it knows where `survey` leaves its answers.
OWN_DEFAULTS = {
    ("fit", "out"): REQUIRED,
    ("clone", "out"): REQUIRED,
    ("survey_results", "answers"): "answers.jsonl",
}

each_command = pytest.mark.parametrize("spec", COMMANDS, ids=lambda spec: spec.name)


def declared(spec):
    return {parameter.name: parameter for parameter in GROUP.get_command(None, spec.name).params}


def verb_parameters(spec):
    """Return them under their names in the command, with each reading option as one of its own."""
    parameters = {}
    for parameter in inspect.signature(getattr(playprint, spec.verb)).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            for name in ReadOptions.__annotations__:
                parameters[name] = inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None)
        else:
            parameters["paths" if parameter.kind is parameter.VAR_POSITIONAL else parameter.name] = parameter
    return parameters


def test_every_verb_but_those_for_python_alone_has_a_command():
    verbs = {name for name in playprint.__all__ if name.islower()}
    assert verbs - {spec.verb for spec in COMMANDS} == {"read", "recorded"}


@each_command
def test_a_command_has_its_verbs_parameters(spec):
    options, parameters = declared(spec), verb_parameters(spec)

    assert options.keys() == {*parameters, "json"}
    for name, parameter in parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            assert options[name].opts == ["--" + name.replace("_", "-")]
        else:
            assert options[name].param_type_name == "argument", name


@each_command
def test_a_command_has_its_verbs_defaults(spec):
    options = declared(spec)
    for name, parameter in verb_parameters(spec).items():
        default = REQUIRED if options[name].required else options[name].default
        if isinstance(default, Path):
            default = str(default)
        assert default == OWN_DEFAULTS.get((spec.verb, name), parameter.default), name


@each_command
def test_a_command_and_each_of_its_parameters_have_help(spec):
    assert GROUP.get_command(None, spec.name).help
    assert [name for name, option in declared(spec).items() if not option.help] == []


@pytest.mark.parametrize("words", [["--help"], ["clone", "--help"]], ids=" ".join)
def test_help_imports_neither_numpy_nor_torch(words):
    command = [sys.executable, "-X", "importtime", "-m", "playprint", *words]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=True)

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "Usage" in run.stdout
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "torch"})

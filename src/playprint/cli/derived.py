"""Makes a command of a verb."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from typer import Typer

import playprint
from playprint.cli import options
from playprint.cli.help_text import as_help, sentences
from playprint.cli.signatures import (
    REQUIRED,
    VerbParameter,
    reading_options,
    shared_descriptions,
    verb_signature,
)
from playprint.cli.terminal import working

OUTPUT_OPTIONS = ("out", "predictions", "report")  # in the order in which their files are announced
_JSON = VerbParameter("json", frozenset(["bool"]), default=False, description="Print one JSON object.")


@dataclass(frozen=True)
class CommandSpec:
    """A verb, and whatever is particular to its command.

    Attributes:
        panel: Where `playprint --help` lists it.
        metavars: These take the place of the usual ones in `options.METAVARS`.
        main_panel: Options that the help lists first, and not in their usual panel.
        defaults: These take the place of the verb's. `REQUIRED` leaves a parameter with none.
        announces_files: Whether to start with "Wrote ...", for the `OUTPUT_OPTIONS` that were given.
        prepare: Changes the keyword arguments in place, before the call.
        summarise: Makes a `Result` of what the verb returns, if that is not one.
    """

    verb: str
    panel: str | None = None
    metavars: Mapping[str, str] = field(default_factory=dict)
    main_panel: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    announces_files: bool = True
    prepare: Callable[[dict[str, Any]], None] | None = None
    summarise: Callable[[Any], Any] | None = None

    @property
    def name(self) -> str:
        return self.verb.replace("_", "-")


def add_command(app: Typer, spec: CommandSpec) -> None:
    signature = verb_signature(spec.verb)
    parameters = [
        replace(parameter, default=spec.defaults.get(parameter.name, parameter.default))
        for parameter in (*signature.parameters, _JSON)
    ]
    # Arguments keep their order, and the options that must be given come before the others.
    parameters.sort(key=lambda parameter: not (parameter.is_positional or parameter.default is REQUIRED))
    spellings = {parameter.name: _spelling(spec, parameter) for parameter in parameters}
    declared = [_own_parameter(spec, parameter, spellings) for parameter in parameters]
    if signature.reads_play:
        declared += _reading_parameters()
    positional = [options.name_of(parameter) for parameter in parameters if parameter.is_positional]

    def command(json: bool, **keywords: Any) -> None:
        arguments = [keywords.pop(name) for name in positional]
        _run(spec, arguments, keywords, json)

    # Typer finds a command's options in these two.
    command.__dict__["__signature__"] = inspect.Signature(declared)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in declared}
    description = as_help(signature.description, spellings)
    summary = sentences(description)[0]
    app.command(spec.name, help=description, short_help=summary, rich_help_panel=spec.panel)(command)


def _spelling(spec: CommandSpec, parameter: VerbParameter) -> str:
    if parameter.is_positional:
        return str(options.metavar_of(parameter, spec.metavars))
    return options.flag_of(parameter)


def _own_parameter(
    spec: CommandSpec, parameter: VerbParameter, spellings: Mapping[str, str]
) -> inspect.Parameter:
    description = parameter.description or shared_descriptions().get(parameter.name, "")
    metavar = options.metavar_of(parameter, spec.metavars)
    panel = None if parameter.name in spec.main_panel else options.panel_of(parameter.name)
    return options.typer_parameter(parameter, as_help(description, spellings), metavar, panel)


@cache
def _reading_parameters() -> list[inspect.Parameter]:
    declared = []
    for parameter in reading_options():
        help_text = options.READING_HELP.get(parameter.name) or as_help(parameter.description, {})
        panel = options.panel_of(parameter.name) or options.COLUMNS_PANEL
        declared.append(
            options.typer_parameter(parameter, help_text, options.metavar_of(parameter, {}), panel)
        )
    return declared


def _run(spec: CommandSpec, arguments: list[Any], keywords: dict[str, Any], as_json: bool) -> None:
    with working():
        if spec.prepare:
            spec.prepare(keywords)
        result = getattr(playprint, spec.verb)(*arguments, **keywords)
    if spec.summarise:
        result = spec.summarise(result)

    if as_json:
        from playprint.support.results import json_bytes  # it loads NumPy

        # As bytes, so that it is UTF-8 whatever the terminal's encoding.
        sys.stdout.buffer.write(json_bytes(result))
        sys.stdout.buffer.write(b"\n")
        sys.stdout.buffer.flush()
        return

    from playprint.cli.output import print_result  # it loads Rich and NumPy

    written = [keywords[name] for name in OUTPUT_OPTIONS if keywords.get(name)]
    print_result(result, written if spec.announces_files else [])

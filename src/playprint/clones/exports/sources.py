"""A clone as one file of C# or GDScript: a machine, and the tape for it."""

import base64
import re
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from string import Template

import numpy as np

from playprint.clones.exports.manifest import ExportManifest
from playprint.clones.runtime.dialled import exported_program
from playprint.clones.runtime.expressions import Op
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tape import Tape
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.values import spelt
from playprint.support.arrays import Array

_HARMLESS = re.compile(r"[A-Za-z0-9 _.,:;+*/=()<>!?&|'-]*")


def csharp(policy: ClonePolicy, tuning: Tuning, manifest: ExportManifest, stem: str) -> str:
    def text(value: str) -> str:
        units = (unit for (unit,) in struct.iter_unpack("<H", value.encode("utf-16-le")))
        return (
            '"'
            + "".join(chr(unit) if _HARMLESS.fullmatch(chr(unit)) else f"\\u{unit:04x}" for unit in units)
            + '"'
        )

    def listed(items: Iterable[str]) -> str:
        return "{ " + ", ".join(items) + " }"

    name = (
        "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", stem)).removesuffix(
            "Clone"
        )
        + "Clone"
    )
    fields = _fields(
        Tape.of(exported_program(policy, tuning)),
        policy,
        manifest,
        text,
        listed,
        lambda items: f"new string[] {listed(items)}",
    )
    if name[0].isdigit():
        name = f"_{name}"
    return _filled("Clone.cs", fields | {"name": name})


def gdscript(policy: ClonePolicy, tuning: Tuning, manifest: ExportManifest, stem: str) -> str:
    def text(value: str) -> str:
        """Godot 3 and 4 disagree on escapes."""
        return (
            f'"{value}"'
            if _HARMLESS.fullmatch(value)
            else f'Marshalls.base64_to_utf8("{base64.b64encode(value.encode()).decode()}")'
        )

    def listed(items: Iterable[str]) -> str:
        return "[" + ", ".join(items) + "]"

    return _filled(
        "clone.gd",
        _fields(_in_fours(Tape.of(exported_program(policy, tuning))), policy, manifest, text, listed, listed),
    )


def _in_fours(tape: Tape) -> Tape:
    """GDScript multiplies four numbers at once if they are a Color, so each row of a matrix is padded to fours."""
    code = tape.code.copy()
    matrices: list[Array] = []
    for line in np.flatnonzero(code[:, 0] == Op.DENSE):
        _, _, size, _, _, count, start = code[line]
        code[line, 6] = sum(map(len, matrices)) // 4
        matrices.append(
            np.pad(
                tape.weights[start : start + count * size].reshape(count, size), [(0, 0), (0, -size % 4)]
            ).ravel()
        )
    return replace(tape, code=code, weights=np.concatenate(matrices))


def _fields(
    tape: Tape,
    policy: ClonePolicy,
    manifest: ExportManifest,
    text: Callable[[str], str],
    listed: Callable[[Iterable[str]], str],
    row: Callable[[Iterable[str]], str],
) -> dict[str, object]:
    def labels(lists: Iterable[Sequence[object] | None]) -> str:
        return listed("null" if own is None else row(text(spelt(value)) for value in own) for own in lists)

    pipeline, tests = policy.pipeline, manifest.tests
    field_names = [field.name for field in pipeline.observation_encoder.fields]
    observations = dict(zip(field_names, tape.inputs["observations"], strict=True))
    actions = dict(zip(pipeline.action_encoder.names, tape.actions, strict=True))
    least_skill, most_skill = manifest.skill_range or (1.0, 1.0)
    return {
        "tick": repr(float(manifest.tick_seconds or 0)),
        "temperature": repr(float(manifest.temperature)),
        "skill": repr(float(manifest.skill)),
        "least_skill": repr(least_skill),
        "most_skill": repr(most_skill),
        "inputs": listed(text(one.name) for one in manifest.inputs),
        "input_labels": labels(one.labels for one in manifest.inputs),
        "outputs": listed(text(one.name) for one in manifest.outputs),
        "output_labels": labels(one.values for one in manifest.outputs),
        "is_label": listed(
            str(bool(one.values) and one.codes != list(one.values or ())).lower() for one in manifest.outputs
        ),
        "input_at": listed(str(observations[one.name]) for one in manifest.inputs),
        "output_at": listed(str(actions[one.name]) for one in manifest.outputs),
        **{f"{name}_at": registers.start for name, registers in tape.inputs.items()},
        **{f"{name}_size": len(registers) for name, registers in tape.inputs.items()},
        "next_memory_at": tape.memory.start,
        "registers": len(tape.registers),
        "widest": tape.code[:, [2, 5]].max(),
        "code": _packed(tape.code, "<i4"),
        "places": _packed(tape.addresses, "<i4"),
        "constants": _packed(tape.registers[: tape.constants], "<f8"),
        "weights": _packed(tape.weights, "<f4"),
        "codes": _packed([code for one in manifest.outputs for code in one.codes or ()], "<f8"),
        "tests": _packed(
            [number for test in tests for number in (*test.inputs, *test.allowed, *test.outputs)], "<f8"
        ),
    }


def _packed(numbers: Array | Sequence[float], kind: str) -> str:
    return base64.b64encode(np.asarray(numbers, dtype=kind).tobytes()).decode()


def _filled(template: str, fields: dict[str, object]) -> str:
    return Template((files(__package__) / f"{template}.in").read_text(encoding="utf-8")).substitute(fields)

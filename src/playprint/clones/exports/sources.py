"""A clone as one file of C# or GDScript: a machine, and the tape for it."""

import base64
import re
import struct
import unicodedata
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
_WORDS_PER_LINE = 32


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

    def packed(numbers: Array) -> str:
        words = np.frombuffer(numbers.tobytes() + bytes(-numbers.nbytes % 8), "<u8").tolist()
        lines = (words[start : start + _WORDS_PER_LINE] for start in range(0, len(words), _WORDS_PER_LINE))
        body = "".join("\n        " + "".join(f"{word:#x}," for word in line) for line in lines)
        return f"{numbers.size}, new ulong[] {{{body} }}"

    fields = _fields(
        Tape.of(exported_program(policy, tuning)),
        policy,
        manifest,
        text,
        listed,
        lambda items: f"new string[] {listed(items)}",
        packed,
    )
    return _filled("Clone.cs", fields | {"name": class_name(stem)})


def class_name(stem: str) -> str:
    """Return the C# class for a file. Letters of any script are kept, and what C# does not take is spelt by number."""

    def spelling(character: str) -> str:
        is_allowed = (character.isalpha() or character.isdecimal()) and ord(character) < 2**16
        return character if is_allowed else f"U{ord(character):X}"

    words = re.findall(r"[A-Za-z0-9\x80-\U0010ffff]+", unicodedata.normalize("NFC", stem))
    joined = "".join(word[0].upper() + word[1:] for word in words)
    name = "".join(map(spelling, joined)).removesuffix("Clone") + "Clone"
    return f"_{name}" if name[0].isdecimal() else name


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

    def packed(numbers: Array) -> str:
        return f'"{base64.b64encode(numbers.tobytes()).decode()}"'

    tape = _in_fours(Tape.of(exported_program(policy, tuning)))
    return _filled("clone.gd", _fields(tape, policy, manifest, text, listed, listed, packed))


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
    packed: Callable[[Array], str],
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
        "code": packed(np.asarray(tape.code, "<i4")),
        "places": packed(np.asarray(tape.addresses, "<i4")),
        "constants": packed(np.asarray(tape.registers[: tape.constants], "<f8")),
        "weights": packed(np.asarray(tape.weights, "<f4")),
        "codes": packed(np.asarray([code for one in manifest.outputs for code in one.codes or ()], "<f8")),
        "tests": packed(
            np.asarray(
                [number for test in tests for number in (*test.inputs, *test.allowed, *test.outputs)], "<f8"
            )
        ),
    }


def _filled(template: str, fields: dict[str, object]) -> str:
    return Template((files(__package__) / f"{template}.in").read_text(encoding="utf-8")).substitute(fields)

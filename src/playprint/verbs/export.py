import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from playprint.clones.blends import Blend
from playprint.clones.bots import Bot, bot_named, lobby_of, notes_on_skill
from playprint.clones.collection import Clones
from playprint.clones.exports import sources
from playprint.clones.exports.manifest import ExportManifest, describe
from playprint.clones.exports.results import Exported
from playprint.clones.runtime.policy import ClonePolicy
from playprint.clones.runtime.tuning import Tuning
from playprint.recordings.schema import Schema
from playprint.support import progress
from playprint.support.errors import PlayprintError, listing, require_choice
from playprint.support.files import PathLike, is_reserved, require_writable, written_atomically

SUFFIXES = {"onnx": ".onnx", "unity": ".onnx", "csharp": ".cs", "gdscript": ".gd"}
EVERYONE = "all"
POPULATION = "population"
LONGEST_STEM = 60


def export(
    clones: Clones | PathLike,
    *,
    target: str,
    out: PathLike,
    player: "str | Blend | None" = None,
    lobby: int | None = None,
    skill: float = 1.0,
    skill_sensor: bool = False,
    temperature: float = 1.0,
    delay: int = 0,
    forbid: str | Sequence[str] | None = None,
    seed: int = 0,
    force: bool = False,
) -> Exported:
    """Write a clone as a file that runs in a game, without Python.

    Beside it, `FILE.json` has its inputs, its outputs and steps to test it with.

    Args:
        target: "unity" for ML-Agents, "onnx" for a plain graph, "csharp" or "gdscript".
        out: The file to write, or a folder for files named after the players.
        player: Whose clone: a name, "all", "population" for everyone together, or a blend such as
            "ann=0.7+bob=0.3". With only one clone it may be left out.
            In Python, a blend may also be a dict.
        lobby: Or else so many new players that all differ, drawn from among the known ones.
        skill: For clones that have practised, the share of their return to earn. The game can change it in play.
        skill_sensor: For "unity", take the skill from one more sensor, of one number. Without that, it is fixed.
        temperature: 1 plays like the player, and 0 always takes the likeliest action.
        delay: How many steps late it sees the game.
        forbid: Choices that it never makes, such as "act_key=jump,act_taunt".

    The other arguments are described in `playprint.verbs`.
    """
    require_choice("target", target, SUFFIXES)
    clones = clones if isinstance(clones, Clones) else Clones.load(clones)
    tuning = Tuning.of(clones.pipeline.action_encoder, temperature, delay, forbid)
    if clones.pipeline.frame_encoder and SUFFIXES[target] != ".onnx":
        raise PlayprintError(
            f"These clones look at frames, which {target} cannot. Use --target onnx or unity, or clone without them."
        )
    if target == "unity" and not clones.pipeline.observations:
        raise PlayprintError(
            "These clones have no observations, and Unity needs a sensor. Use --target csharp."
        )
    if skill_sensor and target != "unity":
        raise PlayprintError("Only --target unity needs a sensor for skill. Leave out --skill-sensor.")
    bots = _chosen_bots(clones, player, lobby, skill, seed)
    notes = notes_on_skill(clones, bots, needs_dial=skill_sensor)
    names = [bot.name or POPULATION for bot in bots]
    paths = _paths(names, Path(out), SUFFIXES[target], player == EVERYONE or lobby is not None)
    for path in paths:
        require_writable(path, force)
        require_writable(_manifest_path(path), force)
    for bot, path in progress.tracked("Exporting", zip(bots, paths, strict=True), len(paths)):
        dial = clones.dial_of(bot.who) if skill_sensor or target != "unity" else None
        policy = clones.dialled_policy_of(bot.who, dial) if dial else clones.policy_of(bot.who, skill)
        manifest = describe(clones, bot, target, tuning, dial)
        content = _content(policy, clones.schema, manifest, tuning, path.stem)
        with written_atomically(path) as file:
            file.write(content)
        with written_atomically(_manifest_path(path)) as file:
            file.write(msgspec.json.format(msgspec.json.encode(manifest)))

    # Every player's clone has the same inputs and outputs, so the last manifest speaks for all.
    inputs = [column.name for column in manifest.inputs]
    if manifest.frames:
        inputs.append(manifest.frames.name)
    if not manifest.tick_seconds:
        notes.append(
            "The recording did not say how long a step lasts. Call the clone as often as the game was logged."
        )
    return Exported(
        target=target,
        files=dict(zip(names, map(str, paths), strict=True)),
        inputs=inputs,
        outputs=[column.name for column in manifest.outputs],
        tick_seconds=manifest.tick_seconds,
        notes=notes,
    )


def _chosen_bots(
    clones: Clones, player: str | Blend | None, lobby: int | None, skill: float, seed: int
) -> list[Bot]:
    if lobby is not None:
        if player is not None:
            raise PlayprintError("--lobby draws players of its own. Leave out --player.")
        return lobby_of(clones, lobby, skill, seed)
    if player == EVERYONE or (player is None and len(clones.players) == 1):
        return [Bot(name, name, skill) for name in clones.players]
    if player is None:
        raise PlayprintError(f"Say whose clone to export with --player: {listing(clones.players)}, or all.")
    if player == POPULATION and player not in clones.players:
        return [Bot(None, None, skill)]
    return [bot_named(clones, player, skill, other_choices=(EVERYONE, POPULATION))]


def _paths(names: Sequence[str], out: Path, suffix: str, is_many: bool) -> list[Path]:
    """Return a distinct file for each name. Only its letters and digits go into it."""
    is_file = bool(out.suffix) and not out.is_dir()
    if is_file and out.suffix.lower() != suffix:
        raise PlayprintError(
            f"{out}: this target is written as {suffix}. End the name with that, or give a folder."
        )
    if is_file and not is_many:
        return [out]
    folder = out.parent if is_file else out
    prefix = out.stem if is_file else ""
    paths = []
    taken: set[str] = set()
    for player in names:
        words = re.findall(r"[^\W_]+", f"{prefix} {player}")
        stem = "_".join(words)[:LONGEST_STEM] or "clone"
        name = stem
        copies = 1
        while _must_differ(name) & taken or is_reserved(name):
            copies += 1
            name = f"{stem}_{copies}"
        taken |= _must_differ(name)
        paths.append(folder / f"{name}{suffix}")
    return paths


def _must_differ(stem: str) -> set[str]:
    """The name of the file, whose case Windows ignores, and that of its C# class."""
    return {stem.casefold(), sources.class_name(stem).casefold()}


def _manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _content(
    policy: ClonePolicy, schema: Schema, manifest: ExportManifest, tuning: Tuning, stem: str
) -> bytes:
    if manifest.target in ("csharp", "gdscript"):
        write = sources.csharp if manifest.target == "csharp" else sources.gdscript
        return write(policy, tuning, manifest, stem).encode()

    from playprint.clones.exports import onnx_models

    build = onnx_models.unity if manifest.target == "unity" else onnx_models.plain
    graph, manifest.graph = build(policy, schema, tuning, manifest)
    return graph.model({"playprint": msgspec.json.encode(manifest).decode()}).SerializeToString()

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from playprint.clones.collection import Clones
from playprint.clones.exports import sources
from playprint.clones.exports.manifest import ExportManifest, describe
from playprint.clones.exports.results import Exported
from playprint.clones.runtime.tuning import Tuning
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
    player: str | None = None,
    temperature: float = 1.0,
    delay: int = 0,
    forbid: str | Sequence[str] | None = None,
    force: bool = False,
) -> Exported:
    """Write a clone as a file that runs in a game, without Python.

    Beside it, `FILE.json` has its inputs, its outputs and steps to test it with.

    Args:
        target: "unity" for ML-Agents, "onnx" for a plain graph, "csharp" or "gdscript".
        out: The file to write, or a folder for files named after the players.
        player: Whose clone: a name, "all", or "population" for everyone together.
            With only one clone it may be left out.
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
    paths = _paths(_chosen_players(clones, player), Path(out), SUFFIXES[target], player == EVERYONE)
    for path in paths.values():
        require_writable(path, force)
        require_writable(_manifest_path(path), force)
    for name, path in progress.tracked("Exporting", paths.items(), len(paths)):
        manifest = describe(clones, name, target, tuning)
        content = _content(clones, manifest, tuning, path.stem)
        with written_atomically(path) as file:
            file.write(content)
        with written_atomically(_manifest_path(path)) as file:
            file.write(msgspec.json.format(msgspec.json.encode(manifest)))

    # Every player's clone has the same inputs and outputs, so the last manifest speaks for all.
    inputs = [column.name for column in manifest.inputs]
    if manifest.frames:
        inputs.append(manifest.frames.name)
    notes = []
    if not manifest.tick_seconds:
        notes.append(
            "The recording did not say how long a step lasts. Call the clone as often as the game was logged."
        )
    return Exported(
        target=target,
        files={name or POPULATION: str(path) for name, path in paths.items()},
        inputs=inputs,
        outputs=[column.name for column in manifest.outputs],
        tick_seconds=manifest.tick_seconds,
        notes=notes,
    )


def _chosen_players(clones: Clones, player: str | None) -> Sequence[str | None]:
    """None stands for the population."""
    if player == EVERYONE or (player is None and len(clones.players) == 1):
        return clones.players
    if player is None:
        raise PlayprintError(f"Say whose clone to export with --player: {listing(clones.players)}, or all.")
    require_choice("player", player, (*clones.players, EVERYONE, POPULATION))
    return [player if player in clones.players else None]


def _paths(players: Sequence[str | None], out: Path, suffix: str, is_many: bool) -> dict[str | None, Path]:
    """Return a distinct file for each player. Only the letters and digits of a player's name go into it."""
    is_file = bool(out.suffix) and not out.is_dir()
    if is_file and out.suffix.lower() != suffix:
        raise PlayprintError(
            f"{out}: this target is written as {suffix}. End the name with that, or give a folder."
        )
    if is_file and not is_many:
        return {players[0]: out}
    folder = out.parent if is_file else out
    prefix = out.stem if is_file else ""
    paths: dict[str | None, Path] = {}
    taken: set[str] = set()
    for player in players:
        words = re.findall(r"[^\W_]+", f"{prefix} {player or POPULATION}")
        stem = "_".join(words)[:LONGEST_STEM] or "clone"
        name = stem
        copies = 1
        while _class_key(name) in taken or is_reserved(name):
            copies += 1
            name = f"{stem}_{copies}"
        taken.add(_class_key(name))
        paths[player] = folder / f"{name}{suffix}"
    return paths


def _class_key(name: str) -> str:
    """C# makes a class name of the ASCII letters and digits alone, so those must differ between files."""
    return re.sub("[^a-z0-9]", "", name.lower())


def _manifest_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _content(clones: Clones, manifest: ExportManifest, tuning: Tuning, stem: str) -> bytes:
    policy = clones.policy_of(manifest.player)
    if manifest.target in ("csharp", "gdscript"):
        write = sources.csharp if manifest.target == "csharp" else sources.gdscript
        return write(policy, tuning, manifest, stem).encode()

    from playprint.clones.exports import onnx_models

    build = onnx_models.unity if manifest.target == "unity" else onnx_models.plain
    graph, manifest.graph = build(policy, clones.schema, tuning, manifest)
    return graph.model({"playprint": msgspec.json.encode(manifest).decode()}).SerializeToString()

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
EVERYONE, POPULATION = "all", "population"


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
    """Write a clone as a file that runs without Python. Beside it, `FILE.json` has its inputs, outputs and test steps.

    Args:
        target: "unity" for ML-Agents, "onnx" for a plain graph, "csharp" or "gdscript".
        out: The file, or a folder for files named after the players.
        player: A name, "all", or "population" for everyone together. With only one clone it may be left out.
        temperature, delay, forbid: As for `Clones.player`.
        force: Replace files that exist.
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
    paths = _paths(_chosen(clones, player), Path(out), SUFFIXES[target], player == EVERYONE)
    for path in paths.values():
        require_writable(path, force)
        require_writable(_beside(path), force)
    for name, path in progress.tracked("Exporting", paths.items(), len(paths)):
        manifest = describe(clones, name, target, tuning)
        content = _content(clones, manifest, tuning, path.stem)
        for place, data in (
            (path, content),
            (_beside(path), msgspec.json.format(msgspec.json.encode(manifest))),
        ):
            with written_atomically(place) as file:
                file.write(data)
    notes = [
        "The recording did not say how long a step lasts. Call the clone as often as the game was logged."
    ]
    return Exported(
        target=target,
        files={name or POPULATION: str(path) for name, path in paths.items()},
        inputs=[one.name for one in manifest.inputs] + ([manifest.frames.name] if manifest.frames else []),
        outputs=[one.name for one in manifest.outputs],
        tick_seconds=manifest.tick_seconds,
        notes=[] if manifest.tick_seconds else notes,
    )


def _chosen(clones: Clones, player: str | None) -> Sequence[str | None]:
    if player == EVERYONE or (player is None and len(clones.players) == 1):
        return clones.players
    if player is None:
        raise PlayprintError(f"Say whose clone to export with --player: {listing(clones.players)}, or all.")
    require_choice("player", player, (*clones.players, EVERYONE, POPULATION))
    return [player if player in clones.players else None]


def _paths(players: Sequence[str | None], out: Path, suffix: str, is_many: bool) -> dict[str | None, Path]:
    """A player's name reaches the file's only as letters and digits."""
    is_file = bool(out.suffix) and not out.is_dir()
    if is_file and out.suffix.lower() != suffix:
        raise PlayprintError(
            f"{out}: this target is written as {suffix}. End the name with that, or give a folder."
        )
    if is_file and not is_many:
        return {players[0]: out}
    paths: dict[str | None, Path] = {}
    taken: set[str] = set()
    for player in players:
        stem = (
            "_".join(re.findall(r"[^\W_]+", f"{out.stem * is_file} {player or POPULATION}"))[:60] or "clone"
        )
        name, copies = stem, 1
        # C# makes a class name of the ASCII letters and digits alone.
        while (key := re.sub("[^a-z0-9]", "", name.lower())) in taken or is_reserved(name):
            name, copies = f"{stem}_{copies + 1}", copies + 1
        taken.add(key)
        paths[player] = (out.parent if is_file else out) / f"{name}{suffix}"
    return paths


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _content(clones: Clones, manifest: ExportManifest, tuning: Tuning, stem: str) -> bytes:
    policy = clones.policy(manifest.player)
    if manifest.target in ("csharp", "gdscript"):
        write = sources.csharp if manifest.target == "csharp" else sources.gdscript
        return write(policy, tuning, manifest, stem).encode()

    from playprint.clones.exports import onnx_models

    build = onnx_models.unity if manifest.target == "unity" else onnx_models.plain
    graph, manifest.graph = build(policy, clones.schema, tuning, manifest)
    return graph.model({"playprint": msgspec.json.encode(manifest).decode()}).SerializeToString()

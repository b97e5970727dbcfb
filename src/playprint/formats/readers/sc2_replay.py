"""StarCraft II replays, parsed by sc2reader. A step is one input: a command, a selection, a hotkey or a camera move."""

import math
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from playprint.formats import replays
from playprint.formats.options import ReadOptions
from playprint.formats.replays import LABEL, BrokenGameError, Game, Side, Step
from playprint.formats.source import Source, abridged
from playprint.support.extras import extra

_COLUMNS = {
    "obs_minute": pa.int16(),
    "obs_selection": LABEL,
    "act_input": LABEL,
    "act_control_group": LABEL,
    "act_command": LABEL,
    "act_modifier": LABEL,
    "act_camera": LABEL,
    "account": LABEL,
    "race": LABEL,
    "map": LABEL,
}
_FRAMES_A_SECOND = {"Slower": 9.6, "Slow": 12.8, "Normal": 16.0, "Fast": 19.2, "Faster": 22.4}
_SCORES = {"Win": replays.WIN, "Loss": replays.LOSS}
_COMMANDS = {
    "BasicCommandEvent": "command",
    "DataCommandEvent": "command",
    "TargetPointCommandEvent": "command at point",
    "TargetUnitCommandEvent": "command at unit",
}
# By `update_type`. The game itself sends 3, when a group has lost all its units to another.
_GROUP_INPUTS = {
    0: "set group",
    1: "add to group",
    2: "recall group",
    4: "steal to new group",
    5: "steal to group",
}
_ACTIVE_SELECTION = 10  # a selection event for 0 to 9 is the game's upkeep of that control group
_CAMERA_MOVES = ((0.01, "still"), (2, "nudge"), (12, "scroll"), (math.inf, "jump"))  # by cells of the map
_FIRST_BUILD_WITH_USER_IDS = 24247
_TELLING_INPUTS = 200


class _Input(NamedTuple):
    kind: str
    control_group: str = "none"
    command: str = "none"
    modifier: str = "none"
    camera: str = "none"


def read(path: Path, options: ReadOptions) -> Source:
    parse = partial(_game, extra("sc2reader", "starcraft"))
    return replays.as_source(path, replays.STARCRAFT, _COLUMNS, [path], parse)


def _game(sc2reader: Any, path: Path) -> Game:
    # An open file, because sc2reader would take some names for a web address.
    with path.open("rb") as file:
        try:
            replay = sc2reader.load_replay(file, load_level=4, engine=None, do_tracker_events=False)
        except Exception as error:  # damaged bytes raise all kinds
            raise BrokenGameError(f"sc2reader failed with {abridged(error, 80)}") from error
    if any(event.name == "HijackReplayGameEvent" for event in replay.game_events):
        raise BrokenGameError("play was resumed from another replay, so the inputs may be other people's")

    abilities = replay.datapack.abilities if replay.datapack else {}
    seats = {}
    for player in (one for one in replay.players if one.is_human):
        details = {"account": player.toon_handle or "", "race": player.play_race, "map": replay.map_name}
        side = Side(player.name or "", str(player.pid), _SCORES.get(player.result), details)
        sender = player.uid if replay.build >= _FIRST_BUILD_WITH_USER_IDS else player.pid
        seats[sender] = side, _Controls(abilities)

    frames_a_second = _FRAMES_A_SECOND.get(replay.speed, _FRAMES_A_SECOND["Faster"])
    number = 0
    for event in replay.game_events:
        if event.pid not in seats:  # an observer
            continue
        side, controls = seats[event.pid]
        selection = controls.selection
        if given := controls.follow(event):
            seconds = round(event.frame / frames_a_second, 3)
            side.steps.append(Step(number, seconds, (int(seconds // 60), selection, *given)))
            number += 1
    day = (replay.start_time + timedelta(hours=replay.time_zone)).date()
    sides = [side for side, _ in seats.values()]
    # Each player saves a file of their own, which ends when they leave.
    return Game(repr([(side.name, side.steps[:_TELLING_INPUTS]) for side in sides]), day, sides)


@dataclass
class _Controls:
    """What one player's earlier inputs have left behind."""

    abilities: dict[int, Any]
    selection: str = "none"
    last_command: str = "none"
    camera: tuple[float, float] | None = None

    def follow(self, event: Any) -> _Input | None:
        """Return None for an event that is no input."""
        if event.name == "CameraEvent":
            return _Input("camera", camera=self._camera_move(event.location))
        if event.name == "SelectionEvent" and event.control_group == _ACTIVE_SELECTION:
            self.selection = "by hand"
            return _Input("select")
        if event.name.endswith("ControlGroupEvent") and event.update_type in _GROUP_INPUTS:
            kind, group = _GROUP_INPUTS[event.update_type], f"group {event.control_group}"
            if kind == "recall group":
                self.selection = group
            return _Input(kind, control_group=group)
        if event.name in _COMMANDS:
            self.last_command = self._ability_name(event)
            modifier = next((flag for flag in ("queued", "minimap") if event.flag[flag]), "none")
            return _Input(_COMMANDS[event.name], command=self.last_command, modifier=modifier)
        # A repeat with a new target also has an Update...CommandEvent, which would count it twice.
        if event.name == "CommandManagerStateEvent":
            return _Input("repeat command", command=self.last_command)
        return None

    def _ability_name(self, event: Any) -> str:
        if not event.has_ability:
            return "RightClick"
        ability = self.abilities.get(event.ability_id)
        return str(ability.name) if ability and ability.name else f"ability {event.ability_id}"

    def _camera_move(self, location: tuple[float, float]) -> str:
        if location == (0, 0):  # sc2reader's value where the camera only turned or zoomed
            return "still"
        distance = math.dist(self.camera or location, location)
        self.camera = location
        return next(name for limit, name in _CAMERA_MOVES if distance < limit)

"""Finding TORCS, and laying out a folder of settings for one race."""

import platform
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from xml.etree import ElementTree

from playprint.support.errors import PlayprintError, require_choice

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/torcs")
PROGRAM = LIBRARIES / "torcs-bin"
DATA = Path("/usr/share/games/torcs")
INSTALL = (
    "sudo apt-get install --no-install-recommends torcs xvfb xauth libgl1-mesa-dri libglx-mesa0 gcc libc6-dev"
)
DEFAULT_TRACK = "g-track-1"
OUR_ROBOT = "playprint"

# Each of TORCS's robots, and the number of its first driver.
ROBOTS = dict.fromkeys(["berniw", "berniw2", "berniw3", "inferno", "inferno2", "lliaw", "tita"], 1)
ROBOTS |= dict.fromkeys(["bt", "damned", "olethros", "sparkle"], 0)

# Debian lacks the cars that some robots name, and one car for all keeps the car out of the style.
_CAR = "car1-trb1"
_LAPS = 10_000
_BUMPER_CAMERA = 4
# A speedometer or skid marks would give the style away.
_OVERLAYS = (
    "enable mirror",
    "driver board",
    "driver counter",
    "leader board",
    "debug info",
    "G graph",
    "arcade",
)


@dataclass(frozen=True)
class RaceSettings:
    track: str
    robot: str | None
    screen: tuple[int, int] | None  # height and width
    metres_to_line: float


def require_installed(draws: bool) -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise PlayprintError(
            f"TORCS runs only on Debian or Ubuntu for x86-64. There, install it with: {INSTALL}"
        )
    for program in str(PROGRAM), "gcc", *(["Xvfb"] if draws else []):
        if not shutil.which(program):
            raise PlayprintError(
                f"TORCS cannot run, because {program} is missing. Install it with: {INSTALL}"
            )
    # The bridge reaches into TORCS's memory, so another version could misread it without any sign.
    if not any(b"1.3.7\0" in file.read_bytes() for file in (PROGRAM, *LIBRARIES.glob("lib/lib*client.so"))):
        raise PlayprintError(f"{PROGRAM} is not TORCS 1.3.7, the only version that Playprint can drive.")


def track_category(track: str) -> str:
    categories = {path.name: path.parent.name for path in sorted(DATA.glob("tracks/*/*")) if path.is_dir()}
    require_choice("level", track, categories)
    return categories[track]


def lay_out(folder: Path, settings: RaceSettings) -> Path:
    """Write all that TORCS reads into `folder`, and return the compiled bridge."""
    robot = settings.robot or OUR_ROBOT
    number = ROBOTS.get(robot, 0)
    shutil.copytree(DATA / "config", folder / "config")
    (folder / "results" / "race").mkdir(parents=True)
    bridge = folder / "lib" / "drivers" / OUR_ROBOT / f"{OUR_ROBOT}.so"
    _compile_bridge(bridge)
    (folder / "lib" / "modules").symlink_to(LIBRARIES / "modules")
    if settings.robot:
        (folder / "lib" / "drivers" / robot).symlink_to(LIBRARIES / "drivers" / robot)

    grid = {"rows": 1, "distance to start": settings.metres_to_line, "initial height": 0.2}
    rules = {"laps": _LAPS, "fuel consumption factor": 0, "damage factor": 0, "Starting Grid": grid}
    view = {"camera head list": 0, "camera": _BUMPER_CAMERA, "map mode": 1, **dict.fromkeys(_OVERLAYS, 0)}
    files = {
        "race.xml": {
            "Header": {"name": "Race"},
            "Tracks": {"1": {"name": settings.track, "category": track_category(settings.track)}},
            "Races": {"1": {"name": "Race"}},
            "Race": {"type": "race", "starting order": "drivers list", **rules},
            "Drivers": {"1": {"module": robot, "idx": number}},
        },
        f"drivers/{robot}/{robot}.xml": {
            "Robots": {"index": {str(number): {"name": robot, "car name": _CAR}}}
        },
        "config/sound.xml": {"Sound Settings": {"state": "disabled"}, "Menu Music": {"enable": "disabled"}},
        "config/graph.xml": {"Graphic": {"smoke value": 0, "skid value": 0}, "Display Mode": {"0": view}},
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(_element("params", "race", content)).write(folder / name, "UTF-8", True)
    if settings.screen:
        height, width = settings.screen
        screen = folder / "config" / "screen.xml"
        sized = screen.read_text().replace('"x" val="640"', f'"x" val="{width}"')
        screen.write_text(sized.replace('"y" val="480"', f'"y" val="{height}"'))
    return bridge


def _compile_bridge(bridge: Path) -> None:
    bridge.parent.mkdir(parents=True)
    source = resources.files("playprint.games.torcs").joinpath("bridge.c").read_text()
    command = ["gcc", "-O1", "-shared", "-fPIC", "-x", "c", "-", "-o", str(bridge), "-ldl", "-lm"]
    compiled = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    if compiled.returncode:
        raise PlayprintError(f"The bridge to TORCS did not compile: {compiled.stderr[:300]} Try: {INSTALL}")


def _element(tag: str, name: str, content: object) -> ElementTree.Element:
    if not isinstance(content, Mapping):
        return ElementTree.Element(
            "attstr" if isinstance(content, str) else "attnum", name=name, val=str(content)
        )
    element = ElementTree.Element(tag, name=name)
    element.extend([_element("section", key, value) for key, value in content.items()])
    return element

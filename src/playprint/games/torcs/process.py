"""One race: TORCS and its virtual screen, as processes that never outlive this one."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from playprint.games.torcs.setup import DATA, INSTALL, LIBRARIES, PROGRAM, RaceSettings, lay_out
from playprint.support.arrays import Array
from playprint.support.errors import PlayprintError

SENSORS = ("angle", "track_position", "speed", "side_speed", "rpm", "gear", "distance")
REPORT = np.dtype([(name, "f4") for name in (*SENSORS, "lap", "steer", "throttle")])
_PATIENCE_SECONDS = 60

# Waits for its input to close, which even a killed Python does. It then ends its process group and tidies up.
_JANITOR = 'trap "" TERM; read _; kill -TERM 0; rm -rf -- "$0"'


class Race:
    def __init__(self, settings: RaceSettings) -> None:
        self._screen = settings.screen
        self._folder = Path(tempfile.mkdtemp(prefix="playprint-torcs-"))
        self._processes: list[subprocess.Popen[bytes]] = []
        with ExitStack() as cleanup:
            self._janitor = subprocess.Popen(
                ["sh", "-c", _JANITOR, self._folder], stdin=subprocess.PIPE, process_group=0
            )
            cleanup.callback(self._stop)
            self._channel, theirs = map(cleanup.enter_context, socket.socketpair())
            with theirs:
                self._torcs = self._start_torcs(settings, theirs.fileno())
            self._channel.settimeout(_PATIENCE_SECONDS)
            self._reader = cleanup.enter_context(self._channel.makefile("rb"))
            self.close = cleanup.pop_all().close

    def receive(self) -> tuple[np.void, Array | None] | None:
        """Return the next report and frame, or None once the car is out of the race."""
        shape = (*(self._screen or (0, 0)), 3)
        size = REPORT.itemsize + int(np.prod(shape))
        try:
            message = self._reader.read(size)
        except TimeoutError as error:
            raise self.failure("stopped answering") from error
        except ConnectionError:
            message = b""
        if len(message) < size:
            if self._torcs.wait():
                raise self.failure("crashed")
            return None
        frame = np.frombuffer(message, np.uint8, offset=REPORT.itemsize).reshape(shape)
        return np.frombuffer(message, REPORT, count=1)[0], frame[::-1].copy() if self._screen else None

    def send(self, steer: float, throttle: float, gear: int) -> None:
        with suppress(ConnectionError):  # the next `receive` says why
            self._channel.sendall(np.array([steer, throttle, gear], dtype=np.float32).tobytes())

    def failure(self, what: str) -> PlayprintError:
        last_words = " ".join((self._folder / "log").read_text(errors="replace").split())[-300:]
        return PlayprintError(f"TORCS {what}. It last said: {last_words!r}. Check its install: {INSTALL}")

    def _start_torcs(self, settings: RaceSettings, channel: int) -> subprocess.Popen[bytes]:
        folder, (height, width) = self._folder, settings.screen or (0, 0)
        environment = os.environ | {
            "LD_PRELOAD": str(lay_out(folder, settings)),
            "LD_LIBRARY_PATH": str(LIBRARIES / "lib"),
            # Software drawing gives the same frames on every run, and at this size one thread is quickest.
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "LP_NUM_THREADS": "0",
            "PLAYPRINT_CHANNEL": str(channel),
            "PLAYPRINT_RACE": str(folder / "race.xml"),
            "PLAYPRINT_HEIGHT": str(height),
            "PLAYPRINT_WIDTH": str(width),
        }
        command = [PROGRAM, "-l", folder, "-L", folder / "lib", "-D", DATA]
        if settings.screen:
            environment["DISPLAY"] = self._start_screen(height, width)
        else:
            command += ["-r", folder / "race.xml"]
        return self._start(command, channel, cwd=DATA, env=environment)

    def _start_screen(self, height: int, width: int) -> str:
        ours, theirs = socket.socketpair()
        with ours, ours.makefile() as reader:
            with theirs:
                size = f"{max(width, 640)}x{max(height, 480)}x24"
                options = ["-screen", "0", size, "-nolisten", "tcp", "-noreset"]
                self._start(["Xvfb", "-displayfd", str(theirs.fileno()), *options], theirs.fileno())
            if not (number := reader.readline().strip()):
                raise self.failure("found no screen to draw on")
        return f":{number}"

    def _start(self, command: list[Any], descriptor: int, **options: Any) -> subprocess.Popen[bytes]:
        with (self._folder / "log").open("ab") as log:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[descriptor],
                process_group=self._janitor.pid,
                **options,
            )
        self._processes.append(process)
        return process

    def _stop(self) -> None:
        # A line, since a forked child may hold the pipe open.
        self._janitor.communicate(b"\n")
        for process in self._processes:
            process.wait()

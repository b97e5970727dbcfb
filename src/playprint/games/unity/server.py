"""The gRPC server that Unity dials. Unity asks, and waits for the answer."""

import struct
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from uuid import UUID

from playprint.protocols.unity import MESSAGES, Message
from playprint.support.errors import PlayprintError
from playprint.support.extras import extra

EDITOR_PORT = 5004
PROTOCOL = "1.5.0"
STEP, RESET = 0, 1
SECONDS_TO_CONNECT, SECONDS_TO_ANSWER = 120, 60
_OK, _CLOSING = 200, 400
_ENGINE_SETTINGS, _TIME_SCALE = UUID("e951342c-4f7e-11ea-b238-784f4387d1f7"), 2
_OPTIONS = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 2**28)]
_CAPABILITIES = dict.fromkeys(
    ["base", "joined_pngs", "channel_mapping", "hybrid_actions", "variable_lengths", "groups"], True
)


class UnityServer:
    def __init__(self, port: int) -> None:
        grpc = extra("grpc", "unity")
        self.requests: SimpleQueue[Message] = SimpleQueue()
        self.answers: SimpleQueue[Message] = SimpleQueue()
        self.build: subprocess.Popen[bytes] | None = None
        self.is_closed = False
        envelope = MESSAGES["Envelope"]
        exchange = grpc.unary_unary_rpc_method_handler(
            self._exchange, envelope.FromString, envelope.SerializeToString
        )
        service = grpc.method_handlers_generic_handler(
            "communicator_objects.UnityToExternalProto", {"Exchange": exchange}
        )
        self.server = grpc.server(ThreadPoolExecutor(1), [service], options=_OPTIONS)
        try:
            if port not in range(2**16):
                raise RuntimeError
            self.port = self.server.add_insecure_port(f"127.0.0.1:{port}")
        except RuntimeError as error:
            raise PlayprintError(
                f"Port {port} cannot be used. Stop any other trainer, or choose another --port."
            ) from error
        self.server.start()

    def connect(self, build: Path | None, draws: bool, seed: int) -> None:
        if build:
            words = [str(build.absolute()), "--mlagents-port", str(self.port)]
            if not draws:
                words += ["-batchmode", "-nographics"]
            try:
                self.build = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            except OSError as error:
                raise PlayprintError(
                    f"{build} cannot be started ({error.strerror}). Give the build's executable."
                ) from error
        else:
            print(
                f"Waiting for Unity on port {self.port}. Press Play in the editor.",
                file=sys.stderr,
                flush=True,
            )
        version = self._receive(SECONDS_TO_CONNECT).greeting.protocol
        if version.partition(".")[0] != PROTOCOL.partition(".")[0]:
            raise PlayprintError(
                f"The game speaks version {version!r} of the protocol, and not 1. Upgrade its ML-Agents package."
            )
        self._send(
            greeting={"seed": seed % 2**31, "protocol": PROTOCOL, "capabilities": _CAPABILITIES, "areas": 1}
        )
        self._receive(SECONDS_TO_ANSWER)

    def reset(self, time_scale: float) -> Message:
        setting = struct.pack("<if", _TIME_SCALE, time_scale)
        self._send(
            step={
                "command": RESET,
                "side_channel": _ENGINE_SETTINGS.bytes_le + struct.pack("<i", len(setting)) + setting,
            }
        )
        return self._receive(SECONDS_TO_ANSWER)

    def step(self, actions: Mapping[str, Sequence[Message]]) -> Message:
        """Take, for each behaviour, an action for each agent that is not done."""
        self._send(
            step={
                "command": STEP,
                "behaviours": [{"name": name, "all": {"actions": own}} for name, own in actions.items()],
            }
        )
        return self._receive(SECONDS_TO_ANSWER)

    def close(self) -> None:
        self.is_closed = True
        self.answers.put(MESSAGES["Envelope"](header={"status": _CLOSING}))
        self.server.stop(grace=2).wait()
        if self.build:
            with suppress(subprocess.TimeoutExpired):
                self.build.wait(5)
            self.build.kill()
            self.build.wait()

    def _exchange(self, request: Message, context: object) -> Message:
        self.requests.put(request)
        return (
            MESSAGES["Envelope"](header={"status": _CLOSING})
            if self.is_closed and self.answers.empty()
            else self.answers.get()
        )

    def _send(self, **content: object) -> None:
        self.answers.put(MESSAGES["Envelope"](header={"status": _OK}, to_unity=content))

    def _receive(self, seconds: float) -> Message:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self.is_closed:
            with suppress(Empty):
                request = self.requests.get(timeout=0.2)
                if request.header.status != _OK:
                    raise PlayprintError(
                        "The Unity game stopped before enough was played. Let it run, or lower --steps."
                    )
                return request.from_unity
            if self.build and self.build.poll() is not None:
                raise PlayprintError(
                    f"The Unity build ended with status {self.build.returncode}. See its Player.log."
                )
        raise PlayprintError(
            f"Unity did not call on port {self.port} within {seconds} s. "
            "Check that the game is running, and that its agents' Behavior Type is Default."
        )

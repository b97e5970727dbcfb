"""One page's sittings of the recognition study. Only the server knows which clone has which colour."""

import asyncio
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from playprint.clones.collection import Clones
from playprint.evaluation.survey import answers
from playprint.evaluation.survey.answers import COLOURS, CONFIDENCES, Answer, Colour, Confidence
from playprint.games.picaboo.match import PicabooMatch
from playprint.games.picaboo.observations import kinds_with
from playprint.games.picaboo.rooms import Room
from playprint.support.errors import PlayprintError
from playprint.web import messages

QUESTIONS = 3  # after the match in which the clones are labelled
LONGEST_REASON = 1000


class Join(messages.Message):
    participant: int


class Ready(messages.Message):
    pass


class Choose(messages.Message):
    match: int
    colour: Colour
    confidence: Confidence
    why: Annotated[str, msgspec.Meta(max_length=LONGEST_REASON)]


@dataclass(frozen=True)
class Study:
    clones: Clones
    control: Clones
    out: Path
    seconds: int
    room: Room
    random: np.random.Generator

    def scenes(self, seated: list[str | None], seed: int) -> list[dict[str, Any]]:
        """None is the control."""
        players = [self.control.player(None) if name is None else self.clones.player(name) for name in seated]
        shown = kinds_with(self.clones.schema.observations)
        match = PicabooMatch("", players, seed, self.seconds, shown, self.room.name)
        while not match.is_over:
            match.tick()
        return [messages.scene(state, reveals_all=True) for state in match.states]


class Sitting:
    def __init__(self, page: WebSocket, study: Study) -> None:
        self.page, self.study = page, study
        self.match: int | None = None  # 0 is the labelled one
        self.name = self.participant = ""
        self.seated: list[str | None] = []

    async def run(self) -> None:
        await self.page.accept()
        try:
            await self.page.send_json({"type": "room", **messages.layout(self.study.room)})
            welcome = {"players": self.study.clones.players, "colours": COLOURS, "confidences": CONFIDENCES}
            await self.page.send_json({"type": "welcome", "longestReason": LONGEST_REASON, **welcome})
            while (message := await self.page.receive())["type"] == "websocket.receive":
                await self._obey(msgspec.json.decode(message.get("text") or "", type=Join | Ready | Choose))
        except msgspec.DecodeError:
            await self.page.close(WS_1008_POLICY_VIOLATION, "Malformed message.")
        except WebSocketDisconnect:
            pass

    async def _obey(self, request: Join | Ready | Choose) -> None:
        """A request out of turn, as from a double click, is ignored."""
        players = self.study.clones.players
        if isinstance(request, Join) and self.match is None and 0 <= request.participant < len(players):
            self.name, self.participant = secrets.token_hex(4), players[request.participant]
            others = [name for name in players if name != self.participant]
            self.seated = [
                self.participant,
                *(others[n] for n in self.study.random.permutation(len(others))[:2]),
                None,
            ]
            await self._show(0)
        elif isinstance(request, Ready) and self.match == 0:
            await self._show(1)
        elif isinstance(request, Choose) and request.match == self.match != 0:
            now = datetime.now(UTC).replace(microsecond=0)
            answer = Answer(
                now,
                self.name,
                self.participant,
                request.match,
                self.seated,
                request.colour,
                request.confidence,
                request.why,
            )
            try:
                answers.append(self.study.out, answer)
            except PlayprintError as error:
                await self.page.send_json({"type": "problem", "problem": str(error)})
            else:
                await self._show(request.match + 1)

    async def _show(self, match: int) -> None:
        if match > QUESTIONS:
            self.match = None
            await self.page.send_json({"type": "thanks"})
            return
        random = self.study.random
        self.match, self.seated = match, [self.seated[seat] for seat in random.permutation(len(self.seated))]
        scenes = await asyncio.to_thread(self.study.scenes, self.seated, int(random.integers(2**32)))
        labels = [self._label(name) for name in self.seated] if match == 0 else None
        await self.page.send_json(
            {"type": "match", "number": match, "last": QUESTIONS, "labels": labels, "scenes": scenes}
        )

    def _label(self, name: str | None) -> str:
        return "Control" if name is None else "Your clone" if name == self.participant else f"Clone of {name}"

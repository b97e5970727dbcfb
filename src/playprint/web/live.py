"""One page's matches and replays. The server keeps the game; the page only draws it and reports keys."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec
import numpy as np
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from playprint.clones.collection import Clones
from playprint.games.picaboo import rules
from playprint.games.picaboo.match import PicabooMatch
from playprint.games.picaboo.observations import kinds_with
from playprint.games.picaboo.personas import PERSONAS, Persona
from playprint.games.picaboo.rooms import DEFAULT_ROOM, Room, room_named
from playprint.recordings.player import Player
from playprint.support.errors import PlayprintError
from playprint.web import messages
from playprint.web.keyboard import Keyboard
from playprint.web.live_training.client import LearningClone, TrainerClient
from playprint.web.live_training.messages import Progress
from playprint.web.match_store import MatchStore

COUNTDOWN_SECONDS = 3
_MOST_LAG = 0.25  # seconds; after a longer stall the match goes on from where it was, and does not rush


class Visit:
    def __init__(
        self,
        page: WebSocket,
        store: MatchStore,
        seconds: int,
        clones: Clones | None,
        random: np.random.Generator,
    ) -> None:
        self.page, self.store, self.seconds, self.random = page, store, seconds, random
        self.keyboards = [Keyboard() for _ in range(rules.SEATS)]
        self.clones, self.saved = clones, clones.players if clones else ()
        self.showing: asyncio.Task[None] | None = None
        self.trainer: TrainerClient | None = None

    async def run(self) -> None:
        await self.page.accept()
        try:
            await self.page.send_json(
                {"type": "choices", "rooms": messages.ROOM_CHOICES, "clones": self.saved}
            )
            await self._show_lobby()
            while (message := await self.page.receive())["type"] == "websocket.receive":
                await self._obey(msgspec.json.decode(message.get("text") or "", type=messages.Request))
        except msgspec.DecodeError:
            await self._stop()
            await self.page.close(WS_1008_POLICY_VIOLATION, "Malformed message.")
        except WebSocketDisconnect:
            pass
        finally:
            await self._stop()
            if self.trainer:
                await self.trainer.close()

    async def _obey(self, request: messages.Request) -> None:
        if isinstance(request, messages.Keys):
            self.keyboards[request.seat].set_keys(request.held)
            return
        await self._stop()
        if isinstance(request, messages.Leave):
            await self._show_lobby()
        else:
            show = self._play(request) if isinstance(request, messages.Start) else self._replay(request.match)
            self.showing = asyncio.create_task(self._reporting_trouble(show))
            await asyncio.sleep(0)  # lets it begin, so that it can tidy up if it is stopped at once

    async def _stop(self) -> None:
        if self.showing:
            self.showing.cancel()
            with suppress(asyncio.CancelledError):
                await self.showing
            self.showing = None

    async def _reporting_trouble(self, show: Coroutine[Any, Any, None]) -> None:
        with suppress(WebSocketDisconnect):
            try:
                await show
            except (PlayprintError, OSError) as error:
                await self._show_lobby(str(error))

    async def _show_lobby(self, problem: str = "") -> None:
        await self.page.send_json({"type": "lobby", "matches": self.store.latest(), "problem": problem})

    async def _seat(
        self, people: list[str | None], bots: Sequence[int | None], room: Room
    ) -> tuple[list[str], list[Player]]:
        spare = self.random.permutation(sorted(PERSONAS)).tolist()
        names: list[str] = []
        players: list[Player] = []
        for seat, (person, bot) in enumerate(zip(people, bots, strict=True)):
            # Two seats with the same clone need different names in the recording.
            number = f" {bots[: seat + 1].count(bot)}" if bots.count(bot) > 1 else ""
            player: Player
            if person:
                name, player = person, self.keyboards[seat]
            elif bot is None:
                name, player = spare[seat] + messages.SCRIPTED, Persona(spare[seat], room)
            elif bot == messages.LEARNER:
                trainer = await self._school_of(next(filter(None, people)))
                name, player = f"{trainer.teacher} (learning clone{number})", LearningClone(trainer)
            elif self.clones and bot < len(self.saved):
                name, player = f"{self.saved[bot]} (clone{number})", self.clones.player(self.saved[bot])
            else:
                raise PlayprintError("There is no such clone. Reload the page.")
            names.append(name)
            players.append(player)
        return names, players

    async def _school_of(self, teacher: str) -> TrainerClient:
        """The learning goes on from match to match, until someone else teaches."""

        async def report(progress: Progress | None) -> None:
            await self.page.send_json(
                {"type": "learning", "teacher": teacher, "progress": msgspec.to_builtins(progress)}
            )

        if not self.trainer or self.trainer.teacher != teacher or self.trainer.listening.done():
            if self.trainer:
                await self.trainer.close()
            self.trainer = await TrainerClient.open(teacher, int(self.random.integers(2**32)), report)
            await self.page.send_json({"type": "school"})
        return self.trainer

    async def _play(self, request: messages.Start) -> None:
        people, room = request.tidy_names(), room_named(request.level)
        bots = [None if person else bot for person, bot in zip(people, request.clones, strict=True)]
        names, players = await self._seat(people, bots, room)
        trainer = self.trainer if messages.LEARNER in bots else None
        shown = kinds_with(self.clones.schema.observations) if self.clones else []
        # The default room goes unnamed, so that its matches are of one level with an earlier release's.
        level = None if room is DEFAULT_ROOM else room.name
        match = PicabooMatch(
            self.store.new_name(), players, int(self.random.integers(2**32)), self.seconds, shown, level
        )

        beginning = {"names": names, "countdown": COUNTDOWN_SECONDS, "isLearning": bool(trainer)}
        await self.page.send_json({"type": "begin", "room": messages.layout(room), **beginning})
        await self.page.send_json(messages.scene(match.states[0], reveals_all=True))
        await asyncio.sleep(COUNTDOWN_SECONDS)
        for keyboard in self.keyboards:
            keyboard.tapped = 0
        try:
            async for _ in _ticks():
                match.tick()
                self.store.note_last_tick(match, names)
                if trainer:
                    trainer.show_last_tick(match, people.index(trainer.teacher))
                await self.page.send_json(
                    messages.scene(match.states[-1], reveals_all=match.is_over or not any(people))
                )
                if match.is_over:
                    break
        finally:
            await asyncio.shield(asyncio.to_thread(self.store.finish, match.name))
        await self.page.send_json(messages.ending(match.states[-1], match.name))

    async def _replay(self, name: str) -> None:
        names, room, states = await asyncio.to_thread(self.store.replay, name)
        await self.page.send_json(
            {"type": "begin", "room": messages.layout(room), "names": names, "countdown": 0}
        )
        async for tick in _ticks():
            if tick == len(states):
                break
            await self.page.send_json(messages.scene(states[tick], reveals_all=True))
        await self.page.send_json(messages.ending(states[-1], name))


async def _ticks() -> AsyncIterator[int]:
    """Keep to a timetable, so that small delays do not add up."""
    due = time.monotonic()
    for tick in count():
        yield tick
        due = max(due + 1 / rules.TICKS_PER_SECOND, time.monotonic() - _MOST_LAG)
        await asyncio.sleep(max(due - time.monotonic(), 0))

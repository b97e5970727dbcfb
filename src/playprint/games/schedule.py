"""The rounds that people played, to be played again by their clones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playprint.games.rounds import Round, SeatPlan
from playprint.games.simulator import Simulator
from playprint.recordings.outcomes import EpisodeOutcomes
from playprint.recordings.recording import Recording
from playprint.support.arrays import Flags, Ints, rows_by_group
from playprint.support.errors import PlayprintError

LONGEST_OVER_PEOPLES = (
    2  # a clone may never finish, so its episode is cut at this many times the longest person's
)
_SAME_LENGTH = 0.1  # a share of the median
_NEARLY_ALL = 0.75
_ANY_SEAT = -1


@dataclass(frozen=True)
class Schedule:
    """Each of `rounds` has only the seats that were recorded, and `seated` fills the rest.

    Attributes:
        episodes: Which of the recording's episodes are played again.
        levels: The level on which each of the recording's episodes is played.
    """

    rounds: list[Round]
    episodes: Flags
    levels: list[str | None]
    seats: int
    has_partners: bool

    @classmethod
    def of(
        cls,
        recording: Recording,
        outcomes: EpisodeOutcomes,
        simulator: Simulator,
        players: Collection[str],
        limits: Ints,
        level: str | None = None,
    ) -> "Schedule":
        """Take the episodes of `players`, on `level` if that is given. `limits` is from `episode_limits`."""
        episodes = recording.episodes
        levels: list[str | None] = [level or simulator.level] * len(episodes)
        is_played = (
            outcomes.fair_sample(episodes.player) & np.isin(episodes.players, list(players))[episodes.player]
        )
        if level in episodes.levels:
            is_played &= episodes.level == episodes.levels.index(level)
        elif level is None and simulator.has_levels and episodes.levels:
            levels = [episodes.levels[index] for index in episodes.level]

        rounds = []
        for by_seat in _matches(recording, outcomes, simulator, np.flatnonzero(is_played).tolist()):
            seats = {
                seat: SeatPlan(episodes.players[episodes.player[episode]], int(limits[episode]))
                for seat, episode in by_seat.items()
            }
            rounds.append(Round(levels[next(iter(by_seat.values()))], seats))
        return cls(rounds, is_played, levels, simulator.seats, simulator.has_partners)

    def passes(self, random: np.random.Generator) -> Iterator[list[Round]]:
        """Yield the rounds again and again, shuffled and ready to be played."""
        while True:
            order = random.permutation(len(self.rounds))
            yield self.seated([self.rounds[index] for index in order], random)

    def seated(self, rounds: Sequence[Round], random: np.random.Generator) -> list[Round]:
        """Fill any empty seats or, where each seat is a game to itself, join rounds of one level."""
        if self.has_partners:
            return [self._filled(plan, random) for plan in rounds]
        joined: list[Round] = []
        unfilled: dict[str | None, dict[int, SeatPlan]] = {}
        for plan in rounds:
            if len(unfilled.get(plan.level, ())) in (0, self.seats):
                unfilled[plan.level] = {}
                joined.append(Round(plan.level, unfilled[plan.level]))
            unfilled[plan.level][len(unfilled[plan.level])] = plan.seats[0]
        return joined

    def _filled(self, plan: Round, random: np.random.Generator) -> Round:
        """A seat goes to someone who sat there on that level, or else to one of the round's own players."""
        seats = dict(plan.seats)
        if _ANY_SEAT in seats:
            seats = {int(random.integers(self.seats)): seats[_ANY_SEAT]}
        for seat in set(range(self.seats)) - seats.keys():
            others = self._players_by_seat.get((plan.level, seat)) or self._players_by_seat.get(
                (plan.level, _ANY_SEAT)
            )
            names = others or [one.player for one in plan.seats.values()]
            seats[seat] = SeatPlan(names[random.integers(len(names))], 0)
        return replace(plan, seats=seats)

    @cached_property
    def _players_by_seat(self) -> dict[tuple[str | None, int], list[str]]:
        players = defaultdict(list)
        for plan in self.rounds:
            for seat, one in plan.seats.items():
                players[plan.level, seat].append(one.player)
        return dict(players)


def episode_limits(recording: Recording, outcomes: EpisodeOutcomes, game_terminates: bool) -> Ints:
    """Return the step at which to cut a clone's replay of each episode.

    Where only the clock ended the people's episodes, a return grows with time, so a clone gets just as long.
    That is so if none of them terminated, and either the game does not or they are nearly all of one length.
    """
    episodes = recording.episodes
    longest = np.empty_like(episodes.steps)
    is_usual = np.empty(len(episodes), bool)
    for _, rows in rows_by_group(episodes.level):
        steps = episodes.steps[rows]
        longest[rows] = steps.max()
        is_usual[rows] = np.abs(steps / np.median(steps) - 1) <= _SAME_LENGTH
    is_timed = not outcomes.terminated.any() and outcomes.success is None
    if is_timed and (not game_terminates or is_usual.mean() >= _NEARLY_ALL):
        return episodes.steps
    return LONGEST_OVER_PEOPLES * longest


def _matches(
    recording: Recording, outcomes: EpisodeOutcomes, simulator: Simulator, episodes: list[int]
) -> Iterator[dict[int, int]]:
    """Yield each match's episodes, by seat. Where a name served for several matches, they are paired in order."""
    if not simulator.has_partners:
        yield from ({0: episode} for episode in episodes)
        return
    by_match: dict[object, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    players_by_match: dict[object, list[int]] = defaultdict(list)
    for episode in episodes:
        name = outcomes.match[episode] if outcomes.match else ""
        match = (recording.episodes.level[episode], name) if name else episode
        if outcomes.seat and outcomes.seat[episode]:
            seat = _seat_number(recording, simulator, outcomes.seat[episode])
        elif name:
            players, player = players_by_match[match], int(recording.episodes.player[episode])
            if player not in players:
                players.append(player)
            seat = players.index(player) % simulator.seats
        else:
            seat = _ANY_SEAT
        by_match[match][seat].append(episode)
    for by_seat in by_match.values():
        for repeat in range(max(map(len, by_seat.values()))):
            yield {seat: own[repeat] for seat, own in by_seat.items() if repeat < len(own)}


def _seat_number(recording: Recording, simulator: Simulator, seat: str) -> int:
    if not (seat.isdecimal() and int(seat) < simulator.seats):
        raise PlayprintError(
            f"{recording.name}: {simulator.name} has no seat {seat!r}. "
            f"Give each player's place in possible_agents, from 0 to {simulator.seats - 1}."
        )
    return int(seat)

"""A playtest: forecast the new levels, and check the same procedure on known levels that are held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from playprint.clones.collection import Clones
from playprint.evaluation.playtesting.calibration import Calibration
from playprint.evaluation.playtesting.episodes import Episode, PlayedRounds, position_fields
from playprint.evaluation.playtesting.procedure import UNNAMED_LEVEL, Meeting, Procedure
from playprint.evaluation.playtesting.results import MEASURES, Change, LevelForecast, Measure, Playtest, Spot
from playprint.evaluation.playtesting.tables import OutcomeTable, bounds_of, set_mean
from playprint.evaluation.results import MeanOutcome
from playprint.support.arrays import Floats
from playprint.support.errors import listing
from playprint.support.statistics import SIGNIFICANCE_LEVEL
from playprint.training.new_levels import in_changed_build

MOST_SPOTS = 500
MOST_ANCHORING = 10  # as a ratio; clones that earn less are shifted instead
FAR_OUTSIDE = 0.3  # of the steps


def run_playtest(
    procedure: Procedure, clones: Clones, levels: Sequence[str | None]
) -> tuple[Playtest, Clones]:
    """Also return the clones as they are after any practice on the new levels."""
    people = OutcomeTable.of_people(procedure.people, UNNAMED_LEVEL)
    asked = [in_changed_build(level) for level in levels] if procedure.has_build else list(levels)
    meeting = procedure.meet(clones, list(dict.fromkeys([*levels, *asked])))
    played, means = meeting.played, _ClonesMeans.of(meeting, people)
    measures = [measure for measure in MEASURES if means.table.values(measure) is not None]
    forecaster = _Forecaster(people, means, _calibrations(procedure, people, measures))

    names = [level or UNNAMED_LEVEL for level in levels]
    forecasts = {
        name: _with_spots(forecaster, name, own, played) for name, own in zip(names, asked, strict=True)
    }
    ranked_by: Measure = "success" if "success" in measures else "return"
    result = Playtest(
        levels=forecasts,
        known_levels={level: people.outcome(level) for level in people.levels},
        ranking=sorted(
            names, key=lambda name: (forecasts[name][ranked_by], forecasts[name]["clones"][ranked_by])
        ),
        ranked_by=ranked_by,
        checks={measure: own.check for measure, own in forecaster.calibrations.items() if own.check},
        changes={
            name: {measure: forecaster.change(measure, name, str(own)) for measure in measures}
            for name, own in zip(names, asked, strict=True)
            if procedure.has_build
        },
        positions=position_fields(clones),
        notes=[*procedure.notes(), *forecaster.notes(), *_on_unfamiliar(played, names, asked)],
    )
    return result, meeting.clones


def _calibrations(
    procedure: Procedure, people: OutcomeTable, measures: Sequence[Measure]
) -> dict[Measure, Calibration]:
    calibrations = dict.fromkeys(measures, Calibration.unchecked(len(people.players)))
    folds = [_ClonesMeans.of(meeting, people) for meeting in procedure.held_out()]
    levels = [level for fold in folds for level in fold.table.levels]
    for measure in measures:
        if folds and all(
            one.values(measure) is not None for one in (people, *(fold.table for fold in folds))
        ):
            known = people.means(measure, levels)
            held_out = np.vstack([fold.anchored(measure, fold.table.levels) for fold in folds])
            is_checked = (~np.isnan(known + held_out)).any(axis=1)
            if is_checked.sum() > 1:
                bounds = bounds_of(measure, people)
                calibrations[measure] = Calibration.fit(known[is_checked], held_out[is_checked], bounds)
    return calibrations


@dataclass(frozen=True)
class _ClonesMeans:
    """`on_known_levels` has the people's episodes and the clones', on the levels that the clones learned from."""

    table: OutcomeTable
    on_known_levels: tuple[OutcomeTable, OutcomeTable] | None

    @classmethod
    def of(cls, meeting: Meeting, people: OutcomeTable) -> "_ClonesMeans":
        table = people.of_clones(meeting.played.episodes, UNNAMED_LEVEL)
        if not meeting.on_known_levels:
            return cls(table, None)
        known = OutcomeTable.of_people(meeting.known, UNNAMED_LEVEL)
        return cls(table, (known, people.of_clones(meeting.on_known_levels, UNNAMED_LEVEL)))

    def anchored(self, measure: Measure, levels: Sequence[str]) -> Floats:
        """Take out how far these clones are from their people in general, so that sets of clones can be compared."""
        means = self.table.means(measure, levels)
        if not self.on_known_levels:
            return means
        people, clones = (one.values(measure) for one in self.on_known_levels)
        if people is None or clones is None:
            return means
        if min(people.min(), clones.min()) >= 0 and clones.mean() > people.mean() / MOST_ANCHORING:
            return np.asarray(means * people.mean() / clones.mean())
        return np.asarray(means + people.mean() - clones.mean())


@dataclass(frozen=True)
class _Forecaster:
    people: OutcomeTable
    means: _ClonesMeans
    calibrations: dict[Measure, Calibration]

    @property
    def clones(self) -> OutcomeTable:
        return self.means.table

    def outcomes(self, name: str, played_as: str) -> tuple[MeanOutcome, dict[str, MeanOutcome]]:
        """Return the level's forecast, and each player's. Where nothing was checked, the clones' intervals stay."""
        whole = self.clones.outcome(played_as)
        players = whole["players"]
        for measure, calibration in self.calibrations.items():
            own, bounds = self._means(measure, played_as), bounds_of(measure, self.people)
            mean = calibration.line(float(own.mean()))
            if name in self.people.levels and self.people.values(measure) is not None:
                # People have played it, so the clones need only say what a changed build does to that.
                known = float(np.nanmean(self.people.means(measure, [name])))
                mean = known + calibration.line.slope * float(own.mean() - self._means(measure, name).mean())
            elif not calibration.check:
                continue
            by_player = calibration.of_players(mean, own)
            set_mean(whole, measure, mean, self._margin(calibration.level_margin, measure, played_as), bounds)
            for player, forecast in zip(self.clones.players, by_player.tolist(), strict=True):
                set_mean(players[player], measure, forecast, calibration.player_margin, bounds)
        return whole, players

    def change(self, measure: Measure, name: str, changed: str) -> Change:
        """The interval allows only for the luck of the clones' episodes."""
        slope = self.calibrations[measure].line.slope
        difference = slope * float(self._means(measure, changed).mean() - self._means(measure, name).mean())
        error = np.linalg.norm([self.clones.standard_error(measure, level) for level in (name, changed)])
        margin = float(stats.norm.isf(SIGNIFICANCE_LEVEL / 2) * slope * error)
        return Change(difference=difference, interval=(difference - margin, difference + margin))

    def notes(self) -> Iterator[str]:
        checks = {measure: own.check for measure, own in self.calibrations.items()}
        if unchecked := [measure for measure, check in checks.items() if not check]:
            yield (
                f"The forecast of {listing(unchecked)} could not be checked, which takes people's figures on two "
                "levels at least. It is what the clones did, and its interval allows only for their luck."
            )
        varying = {measure: check for measure, check in checks.items() if check and check.baseline_error}
        if useless := [one for one, check in varying.items() if not check.beats_baseline]:
            yield f"On known levels, the forecast of {listing(useless)} did no better than their mean."

    def _means(self, measure: Measure, level: str) -> Floats:
        return np.asarray(self.means.anchored(measure, [level])[0])

    def _margin(self, checked: float, measure: Measure, level: str) -> float:
        luck = stats.norm.isf(SIGNIFICANCE_LEVEL / 2) * self.clones.standard_error(measure, level)
        return float(np.fmax(checked, luck))


def _with_spots(forecaster: _Forecaster, name: str, level: str | None, played: PlayedRounds) -> LevelForecast:
    played_as = level or UNNAMED_LEVEL
    whole, players = forecaster.outcomes(name, played_as)
    raw = forecaster.clones.outcome(played_as)
    success = forecaster.clones.sample.success
    own = [(row, one) for row, one in enumerate(played.episodes) if one.level == level]
    ended = [one for row, one in own if one.terminated and (success is None or not success[row])]
    stalled = [one for _, one in own if one.stall_step >= 0]
    return {
        **whole,
        "players": players,
        "clones": {key: value for key, value in raw.items() if key != "players"},  # type: ignore[typeddict-item]
        "ended_share": len(ended) / len(own),
        "stalled_share": len(stalled) / len(own),
        "unfamiliar_share": played.unfamiliar[level, ""] / max(played.checked[level], 1),
        "ends": [_spot(one.steps, one.end) for one in _some(ended)],
        "stalls": [_spot(one.stall_step, one.stall) for one in _some(stalled)],
    }


def _some(episodes: list[Episode]) -> list[Episode]:
    return episodes[:: 1 + len(episodes) // (MOST_SPOTS + 1)]


def _spot(step: int, place: Floats) -> Spot:
    x, y = (None if np.isnan(value) else value for value in place.tolist())
    return {"step": step, "x": x, "y": y}


def _on_unfamiliar(played: PlayedRounds, names: Sequence[str], levels: Sequence[str | None]) -> Iterator[str]:
    far = {
        name: level
        for name, level in zip(names, levels, strict=True)
        if played.unfamiliar[level, ""] > FAR_OUTSIDE * played.checked[level]
    }
    if far:
        fields = [
            field for (level, field), _ in played.unfamiliar.most_common() if field and level in far.values()
        ]
        yield (
            f"On {listing(far)} the clones are far outside what they learned: {listing(dict.fromkeys(fields), 3)} "
            "often had values that the people never met. Trust that forecast less."
        )

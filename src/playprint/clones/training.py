"""From a recording to clones."""

import msgspec

from playprint.clones import paper, styled
from playprint.clones.cells import Cells
from playprint.clones.collection import Clones
from playprint.clones.guesses import Habits
from playprint.clones.lessons import prepare
from playprint.recordings.recording import Recording
from playprint.support.errors import listing

FEW_STEPS = 500


def learn(recording: Recording, method: str, steps: int | None, seed: int) -> Clones:
    lessons, studied, notes = prepare(recording, None, method == "styled", seed)
    networks = styled.train(lessons, steps, seed) if method == "styled" else paper.train(lessons, steps, seed)
    cells = Cells.fit(lessons.body.controls, lessons.steps.reading[lessons.learned])
    habits = Habits.of(lessons, cells)
    all_notes = (*_notes_on(recording), *notes)
    return Clones(
        method, recording.players, recording.schema, lessons.body, networks, studied, cells, habits, all_notes
    )


def add(clones: Clones, recording: Recording, steps: int | None, seed: int) -> Clones:
    """Clone more players, and leave every other clone exactly as it is."""
    lessons, studied, notes = prepare(recording, clones.body, clones.method == "styled", seed)
    if clones.method == "styled":
        networks = styled.add(clones.networks, lessons, steps, seed)
    else:
        networks = paper.train(lessons, steps, seed, with_population=False)
    joined = clones.joined_by(recording.players, networks, Habits.of(lessons, clones.cells))
    return msgspec.structs.replace(
        joined, studied=clones.studied + studied, notes=(*_notes_on(recording), *notes)
    )


def _notes_on(recording: Recording) -> list[str]:
    notes, totals = (
        list(recording.notes),
        zip(recording.players, recording.episodes.player_steps, strict=True),
    )
    if brief := [name for name, steps in totals if steps < FEW_STEPS]:
        notes.append(
            f"There are fewer than {FEW_STEPS} steps of {listing(brief)}. Expect only a rough likeness."
        )
    if not recording.schema.observations:
        notes.append("There are no observations, so the clones act blindly. Name some with --observations.")
    return notes

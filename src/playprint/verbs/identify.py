from dataclasses import replace
from typing import Any, Unpack

from playprint.comparison.coverage import notes_on_states
from playprint.comparison.settings import COMPARISONS, MeasureSettings, StateSettings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification import matching
from playprint.identification.model import Model
from playprint.identification.results import Identification
from playprint.recordings.splits import runs
from playprint.states.hsd.design import Training
from playprint.support.errors import PlayprintError, require_at_least, require_choice
from playprint.support.files import PathLike
from playprint.support.workers import spread_over
from playprint.verbs.known import open_known
from playprint.verbs.outputs import protect_inputs
from playprint.verbs.reporting import check_report, write_report


def identify(
    known: "Play | Model",
    unknown: Play,
    *,
    window: int | None = None,
    stranger_prior: float = 0.5,
    model: Model | PathLike | None = None,
    states: str = "auto",
    history: int = 0,
    code_space: str | None = None,
    train_steps: int | None = None,
    train_minutes: float | None = None,
    device: str = "auto",
    measure: str = "likelihood",
    divergence: str = "w2",
    weighting: str = "expected",
    threshold: int | None = None,
    scheduler: Any = None,
    report: PathLike | None = None,
    seed: int = 0,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Identification:
    """Say which known player played an unlabelled recording.

    Each player's part of `unknown` is identified by itself.

    Args:
        known: Labelled play, or a model fitted on it.
        unknown: The play to identify.
        window: Identify each stretch of this many steps by itself.
        stranger_prior: How likely it is, before looking, that a run is by none of the known players.
        measure: "likelihood"; or "distance", "similarity", "bhattacharyya" or "fid", which give no probabilities.

    The other arguments are described in `playprint.verbs`.
    """
    settings = StateSettings(states, history, seed, code_space, Training(train_steps, train_minutes, device))
    require_choice("measure", measure, ("likelihood", *COMPARISONS))
    measure_settings = MeasureSettings(measure, divergence, weighting, threshold)
    require_at_least("window", window, 1)
    if not 0 < stranger_prior < 1:
        raise PlayprintError(
            f"--stranger-prior cannot be {stranger_prior}. Give a probability between 0 and 1."
        )

    protect_inputs([report], [known, unknown, model], options)
    check_report(report, force)
    with spread_over(scheduler):
        known_players = open_known(known, model, settings, options, measure)
        source = known_players.source
        # A model of version 1 keeps giving its answers, and those counted play that was given twice.
        keep_repeats = isinstance(source, Model) and source.features["fingerprints"] == 1
        unlabelled = read(unknown, options, player_optional=True, keep_repeats=keep_repeats)
        encoder = known_players.encoder
        unlabelled = encoder.checked(unlabelled)
        windows = runs(unlabelled.episodes, window)

        if measure == "likelihood":
            identifier = known_players.identifier
            result = matching.by_likelihood(
                unlabelled, windows, source.players, encoder, identifier, stranger_prior
            )
        elif measure == "fid":
            if isinstance(source, Model):
                raise PlayprintError(
                    "--measure fid needs the known play itself. Give that, and the model with --model."
                )
            result = matching.by_latents(unlabelled, windows, source, encoder)
        else:
            chosen = encoder.measure(measure_settings)
            profiles = known_players.profiles(all_scales=not chosen.is_distance)
            result = matching.by_measure(unlabelled, windows, source.players, encoder, profiles, chosen)
    notes = [*source.notes, *notes_on_states(encoder, unlabelled), *result.notes]
    result = replace(result, notes=list(dict.fromkeys(notes)))
    write_report(report, result)
    return result

from dataclasses import replace
from typing import Any, Unpack, cast

from playprint.comparison.coverage import notes_on_states
from playprint.comparison.settings import COMPARISONS, MeasureSettings, StateSettings
from playprint.formats.options import ReadOptions
from playprint.formats.reading import Play, read
from playprint.identification import matching
from playprint.identification.identifier import Identifier
from playprint.identification.model import Model
from playprint.identification.results import Identification
from playprint.recordings.recording import Recording
from playprint.recordings.splits import runs
from playprint.states.hsd.design import Training
from playprint.support.errors import PlayprintError, require_at_least, require_choice
from playprint.support.files import PathLike
from playprint.support.workers import spread_over
from playprint.verbs.encoders import encoder_for, is_model, opened
from playprint.verbs.reporting import reporter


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
    """Say which known player played each player's part of `unknown`, or each window of it.

    Args:
        known: Labelled play, or a model fitted on it.
        window: Identify each stretch of this many steps by itself.
        stranger_prior: How likely it is, before looking, that a run is by none of the known players.
        measure: "likelihood", or one of `compare`'s, which give no probabilities.

    The other arguments are those of `compare`.
    """
    settings = StateSettings(states, history, seed, code_space, Training(train_steps, train_minutes, device))
    require_choice("measure", measure, ("likelihood", *COMPARISONS))
    paper = MeasureSettings(measure, divergence, weighting, threshold)
    require_at_least("window", window, 1)
    if not 0 < stranger_prior < 1:
        raise PlayprintError(
            f"--stranger-prior cannot be {stranger_prior}. Give a probability between 0 and 1."
        )

    reported = reporter(report, force)
    with spread_over(scheduler):
        if is_model(known):
            if model is not None:
                raise PlayprintError("The known play is a model already. Leave out --model.")
            source: Model | Recording = opened(known, settings)
        else:
            source = read(cast(Play, known), options)
        strangers = read(unknown, options, player_optional=True)
        encoder = (
            source.encoder if isinstance(source, Model) else encoder_for(source, model, settings, measure)
        )
        encoder.require_compatible(strangers)
        cuts = runs(strangers.episodes, window)

        if measure == "likelihood":
            identifier = (
                source.identifier if isinstance(source, Model) else Identifier.fit(source, encoder, seed)
            )
            result = matching.by_likelihood(
                strangers,
                cuts,
                source.players,
                encoder,
                identifier,
                stranger_prior,
            )
        elif measure == "fid":
            if isinstance(source, Model):
                raise PlayprintError(
                    "--measure fid needs the known play itself. Give that, and the model with --model."
                )
            result = matching.by_latents(strangers, cuts, source, encoder)
        else:
            chosen = encoder.measure(paper)
            if isinstance(source, Model):
                profiles = source.profiles if chosen.is_distance else source.pooled_profiles
            else:
                profiles = encoder.profiles(
                    source, runs(source.episodes).cut, all_scales=not chosen.is_distance
                )
            result = matching.by_measure(strangers, cuts, source.players, encoder, profiles, chosen)
    notes = [*source.notes, *notes_on_states(encoder, strangers), *result.notes]
    return reported(replace(result, notes=list(dict.fromkeys(notes))))

"""Measure how people play, tell players apart, and clone them. Only the names listed here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playprint.support import upcalls as _upcalls

if TYPE_CHECKING:
    from playprint.clones.collection import Clones
    from playprint.clones.exports.results import Exported, UnityModel
    from playprint.clones.runtime.player import Clone, EnvironmentPolicy
    from playprint.comparison.results import Comparison
    from playprint.evaluation.demo import Demo
    from playprint.evaluation.playtesting.results import Playtest
    from playprint.evaluation.results import Scores, Verification
    from playprint.evaluation.survey.results import SurveyResults
    from playprint.formats.plugins import Format
    from playprint.games.picaboo.environment import PicabooEnv, PicabooMatches
    from playprint.games.registry import Game
    from playprint.games.torcs.environment import TorcsEnv
    from playprint.identification.model import Model
    from playprint.identification.results import Identification, Match
    from playprint.insights.link.results import Linking
    from playprint.insights.results import Clustering, Detection, Diversity, Explanation, Segmentation
    from playprint.recordings.player import Player
    from playprint.recordings.recording import Recording
    from playprint.recordings.summary import Summary
    from playprint.support.errors import PlayprintError
    from playprint.verbs.check_unity import check_unity
    from playprint.verbs.clone import clone
    from playprint.verbs.cluster import cluster
    from playprint.verbs.compare import compare
    from playprint.verbs.convert import convert
    from playprint.verbs.demo import demo
    from playprint.verbs.detect import detect
    from playprint.verbs.diversity import diversity
    from playprint.verbs.explain import explain
    from playprint.verbs.export import export
    from playprint.verbs.fit import fit
    from playprint.verbs.identify import identify
    from playprint.verbs.inspect import inspect
    from playprint.verbs.link import link
    from playprint.verbs.play import play
    from playprint.verbs.playtest import playtest
    from playprint.verbs.read import read
    from playprint.verbs.record import record
    from playprint.verbs.recorded import recorded
    from playprint.verbs.score import score
    from playprint.verbs.segment import segment
    from playprint.verbs.survey import survey
    from playprint.verbs.survey_results import survey_results
    from playprint.verbs.verify import verify
    from playprint.web.results import Played

__all__ = [
    "Clone",
    "Clones",
    "Clustering",
    "Comparison",
    "Demo",
    "Detection",
    "Diversity",
    "EnvironmentPolicy",
    "Explanation",
    "Exported",
    "Format",
    "Game",
    "Identification",
    "Linking",
    "Match",
    "Model",
    "PicabooEnv",
    "PicabooMatches",
    "Played",
    "Player",
    "PlayprintError",
    "Playtest",
    "Recording",
    "Scores",
    "Segmentation",
    "Summary",
    "SurveyResults",
    "TorcsEnv",
    "UnityModel",
    "Verification",
    "check_unity",
    "clone",
    "cluster",
    "compare",
    "convert",
    "demo",
    "detect",
    "diversity",
    "explain",
    "export",
    "fit",
    "identify",
    "inspect",
    "link",
    "play",
    "playtest",
    "read",
    "record",
    "recorded",
    "score",
    "segment",
    "survey",
    "survey_results",
    "verify",
]

# The module of each class. Each function has a module of its own name in `verbs`.
_HOMES = {
    "Clone": "clones.runtime.player",
    "Clones": "clones.collection",
    "Clustering": "insights.results",
    "Comparison": "comparison.results",
    "Demo": "evaluation.demo",
    "Detection": "insights.results",
    "Diversity": "insights.results",
    "Linking": "insights.link.results",
    "EnvironmentPolicy": "clones.runtime.player",
    "Explanation": "insights.results",
    "Exported": "clones.exports.results",
    "Format": "formats.plugins",
    "Game": "games.registry",
    "Identification": "identification.results",
    "Match": "identification.results",
    "Model": "identification.model",
    "PicabooEnv": "games.picaboo.environment",
    "PicabooMatches": "games.picaboo.environment",
    "Played": "web.results",
    "Player": "recordings.player",
    "PlayprintError": "support.errors",
    "Playtest": "evaluation.playtesting.results",
    "Recording": "recordings.recording",
    "Scores": "evaluation.results",
    "Segmentation": "insights.results",
    "Summary": "recordings.summary",
    "SurveyResults": "evaluation.survey.results",
    "TorcsEnv": "games.torcs.environment",
    "UnityModel": "clones.exports.results",
    "Verification": "evaluation.results",
}


def _read_arrays(*arguments: Any) -> "Recording":
    from playprint.formats.given_arrays import recording_of

    return recording_of(*arguments)


def _presenter_of(result: Any) -> object:
    from playprint.report.registry import presenter_of

    return presenter_of(result)


_upcalls.read_arrays = _read_arrays
_upcalls.presenter_of = _presenter_of

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `playprint --help` need not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'playprint' has no attribute {name!r}")
        home = f"verbs.{name}" if name.islower() else _HOMES[name]
        return getattr(import_module(f"playprint.{home}"), name)

    def __dir__() -> list[str]:
        return __all__

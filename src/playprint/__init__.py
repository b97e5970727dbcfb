"""Measure how people play, tell players apart, and clone them. Only the names listed here are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playprint.analysis.clone_results import (
        Demo,
        Exported,
        Scores,
        SurveyResults,
        UnityModel,
        Verification,
    )
    from playprint.analysis.insights.results import (
        Clustering,
        Detection,
        Diversity,
        Explanation,
        Segmentation,
    )
    from playprint.analysis.model import Model
    from playprint.analysis.results import Comparison, Identification, Match, Played, Summary
    from playprint.clones.collection import Clones
    from playprint.clones.player import Clone
    from playprint.games.picaboo.environment import PicabooEnv, PicabooMatches
    from playprint.games.torcs.environment import TorcsEnv
    from playprint.recordings.recording import Recording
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
    from playprint.verbs.play import play
    from playprint.verbs.read import read
    from playprint.verbs.record import record
    from playprint.verbs.recorded import recorded
    from playprint.verbs.score import score
    from playprint.verbs.segment import segment
    from playprint.verbs.survey import survey
    from playprint.verbs.survey_results import survey_results
    from playprint.verbs.verify import verify

__all__ = [
    "Clone",
    "Clones",
    "Clustering",
    "Comparison",
    "Demo",
    "Detection",
    "Diversity",
    "Explanation",
    "Exported",
    "Identification",
    "Match",
    "Model",
    "PicabooEnv",
    "PicabooMatches",
    "Played",
    "PlayprintError",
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
    "play",
    "read",
    "record",
    "recorded",
    "score",
    "segment",
    "survey",
    "survey_results",
    "verify",
]

_HOMES = {
    "Clone": "clones.player",
    "Clones": "clones.collection",
    "Model": "analysis.model",
    "PicabooEnv": "games.picaboo.environment",
    "PicabooMatches": "games.picaboo.environment",
    "PlayprintError": "support.errors",
    "Recording": "recordings.recording",
    "TorcsEnv": "games.torcs.environment",
    **dict.fromkeys(
        ["Clustering", "Detection", "Diversity", "Explanation", "Segmentation"], "analysis.insights.results"
    ),
    **dict.fromkeys(
        ["Demo", "Exported", "Scores", "SurveyResults", "UnityModel", "Verification"],
        "analysis.clone_results",
    ),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `playprint --help` need not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'playprint' has no attribute {name!r}")
        home = f"verbs.{name}" if name.islower() else _HOMES.get(name, "analysis.results")
        return getattr(import_module(f"playprint.{home}"), name)

    def __dir__() -> list[str]:
        return __all__

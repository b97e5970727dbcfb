"""Finds the presenter of a result."""

import re
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from playprint.report.presenters.base import Presenter
from playprint.support.results import Result


def presenter_of(result: Result) -> Presenter[Any]:
    return presenter_class(type(result))(result)


def presenter_class(kind: type[Result]) -> type[Presenter[Any]]:
    """Find it by name: that of `ModelSummary` is `ModelSummaryPresenter`, in `presenters/model_summary.py`.

    Only that module is imported, so that showing one result never loads the packages behind another.
    """
    for ancestor in kind.__mro__:
        snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", ancestor.__name__).lower()
        module = f"playprint.report.presenters.{snake_case}"
        if find_spec(module):
            found: type[Presenter[Any]] = getattr(import_module(module), f"{ancestor.__name__}Presenter")
            return found
    raise LookupError(f"{kind.__name__} has no presenter. Add one to playprint.report.presenters.")

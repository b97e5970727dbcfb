"""A presenter is found by its result's name, so only a test can notice one that is missing or misnamed."""

import ast
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest

import playprint
from playprint.report.presenters.base import Presenter
from playprint.report.registry import presenter_class
from playprint.support.results import Result

PACKAGE = Path(playprint.__file__).parent


def subclasses_of(base):
    """Import only the modules that may define one, since others bring torch or an optional package."""
    class_names = {base.__name__}
    found = set()
    while True:
        for module, name, bases in CLASSES:
            if bases & class_names:
                found.add(getattr(import_module(module), name))
        if {kind.__name__ for kind in found} <= class_names:
            return sorted((kind for kind in found if issubclass(kind, base)), key=lambda kind: kind.__name__)
        class_names |= {kind.__name__ for kind in found}


def declared_classes():
    """Yield each class's module, its name, and the names in its list of bases."""
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(statement, ast.ClassDef):
                bases = {ast.unparse(base).partition("[")[0].rpartition(".")[2] for base in statement.bases}
                yield module, statement.name, bases


def presented_by(presenter):
    (kind,) = get_args(presenter.__orig_bases__[0])
    return kind


CLASSES = list(declared_classes())
RESULTS = subclasses_of(Result)
PRESENTERS = subclasses_of(Presenter)


@pytest.mark.parametrize("kind", RESULTS, ids=lambda kind: kind.__name__)
def test_a_result_has_exactly_one_presenter(kind):
    assert [one for one in PRESENTERS if presented_by(one) is kind] == [presenter_class(kind)]


def test_every_presenter_has_a_result():
    assert playprint.Comparison in RESULTS
    assert {presented_by(one) for one in PRESENTERS} == set(RESULTS)


def test_a_result_without_a_presenter_says_where_to_add_one():
    class Forecast(Result):
        pass

    with pytest.raises(LookupError, match=r"Forecast has no presenter\. Add one to playprint\.report"):
        presenter_class(Forecast)

"""A user's own code, named as `file.py:name` or `module:name`."""

import os
import sys
from functools import cached_property
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from typing import Any

from playprint.games.seeds import derived_seed
from playprint.support.errors import PlayprintError


class NamedCode:
    """Calling it calls the code. It is imported on first use in each process, so it can be sent to another.

    A file's folder, or else the current one, is searched for the modules that it imports, as by `python`.
    """

    def __init__(self, reference: str, subject: str) -> None:
        self.reference, self.subject = reference, subject
        self.module, _, self.name = reference.rpartition(":")
        self.is_file = self.module.endswith(".py")
        self.folder = os.fspath(Path(self.module).parent.absolute() if self.is_file else Path.cwd())

    @property
    def short_name(self) -> str:
        """Without the folder, since it goes into recordings."""
        return f"{Path(self.module).name}:{self.name}"

    @cached_property
    def target(self) -> Any:
        sys.path.insert(0, self.folder)
        try:
            return attrgetter(self.name)(self._imported())
        except Exception as error:  # importing can raise anything
            raise PlayprintError(
                f"{self.subject} {self.reference} cannot be loaded ({type(error).__name__}: {error}). "
                "Give file.py:function or module:function."
            ) from error
        finally:
            sys.path.remove(self.folder)

    def _imported(self) -> object:
        if not self.is_file:
            return import_module(self.module)
        path = Path(self.folder, Path(self.module).name)
        # Under a name of its own, since another module may already have the file's.
        name = f"_playprint_{path.stem}_{derived_seed(0, path)}"
        spec = spec_from_file_location(name, path)
        assert spec
        assert spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def __call__(self, **keywords: object) -> object:
        return self.target(**keywords)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "target"}

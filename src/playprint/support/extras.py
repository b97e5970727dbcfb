"""Libraries that only some users need."""

from importlib import import_module
from typing import Any

from playprint.support.errors import PlayprintError


def extra(module: str, name: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise PlayprintError(
            f'This needs {module}. Install it with: pip install "playprint[{name}]"'
        ) from error

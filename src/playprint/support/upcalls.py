"""What two public classes need from the layers above them.

Users look for `Recording.from_arrays` and `result.figure()` on those classes, but reading and presenting are
done further up. So the classes ask here, and `playprint/__init__.py`, which is above everything and always runs
first, supplies the functions.
"""

from collections.abc import Callable
from typing import Any

read_arrays: Callable[..., Any]
presenter_of: Callable[[Any], Any]

"""What a file's path says of its play, by a pattern such as `{level}/{player}_*.csv`."""

import re
from functools import cache
from pathlib import Path

from playprint.formats.ingest.roles import plain
from playprint.support.errors import PlayprintError

MOST_WILDCARDS = 8
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*+|\?)")


def labels(pattern: str, path: Path, is_greedy: bool = False) -> dict[str, str] | None:
    """Match the end of the path. A name stops at the first place that it can, unless it `is_greedy`."""
    found = _compiled(pattern, is_greedy).search(path.absolute().as_posix())
    return found and found.groupdict()


@cache
def _compiled(pattern: str, is_greedy: bool) -> re.Pattern[str]:
    parts, names = _TOKEN.split(pattern.replace("\\", "/").removeprefix("./")), set()
    if len(parts) // 2 > MOST_WILDCARDS or any("{" in text or "}" in text for text in parts[::2]):
        raise PlayprintError(
            f"--path-pattern cannot be {pattern!r}. Use up to {MOST_WILDCARDS} of *, ** and names in braces, "
            'as in "{level}/{player}_*.csv".'
        )
    expression = "(?:^|/)"
    for place, part in enumerate(parts):
        if place % 2 == 0:
            expression += re.escape(part)
        elif part.startswith("{"):
            if not (name := plain(part[1:-1])).isidentifier():
                raise PlayprintError(
                    f"--path-pattern has {part}. Put a column's name in the braces, as in {{player}}."
                )
            expression += f"(?P={name})" if name in names else f"(?P<{name}>[^/]+{'' if is_greedy else '?'})"
            names.add(name)
        else:
            expression += {"**/": "(?:[^/]+/)*", "?": "[^/]"}.get(part, "[^/]*")
    # A pattern may leave out the suffix.
    return re.compile(
        expression + (r"$" if re.search(r"\.[^/]*$|\*$", pattern) else r"\.[^./]+$"), re.IGNORECASE
    )

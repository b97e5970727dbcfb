"""Whether play has the fields that a model or a clone was made from."""

from playprint.recordings.recording import Recording
from playprint.support.errors import PlayprintError, listing


def require_fields(
    recording: Recording,
    names: tuple[str, ...],
    numeric: tuple[str, ...],
    screens: dict[str, tuple[int, int, int]],
) -> None:
    """Refuse play that lacks what a model was fitted on. Labels may come as numbers, but not the reverse."""
    fields = recording.schema.fields
    if missing := [name for name in names if name not in fields]:
        raise PlayprintError(
            f"{recording.name}: it lacks {listing(missing)}, which the known play or the model has. "
            "Add the columns, or choose those that both have with --observations and --actions."
        )
    if textual := [name for name in numeric if fields[name].is_label]:
        raise PlayprintError(
            f"{recording.name}, column {listing(textual)}: it holds text here, but numbers in the known "
            "play or the model. Correct the cells, or leave the column out."
        )
    for name in names:
        if fields[name].shape != screens.get(name):
            raise PlayprintError(
                f"{recording.name}, column {name}: it holds {_frames_of(fields[name].shape)}, "
                f"but {_frames_of(screens.get(name))} in the known play or the model. Record both alike."
            )


def _frames_of(shape: tuple[int, int, int] | None) -> str:
    return f"frames of {shape}" if shape else "no frames"

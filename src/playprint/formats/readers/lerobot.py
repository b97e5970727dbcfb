"""The tables of LeRobot's data sets, which are Parquet files with names of their own."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from playprint.formats.options import ReadOptions
from playprint.formats.readers import parquet
from playprint.formats.source import Source

_ROLES = {
    "episode_column": "episode_index",
    "step_column": "frame_index",
    "time_column": "timestamp",
    "reward_column": "next.reward",
    "terminated_column": "next.done",
    "success_column": "next.success",
}


def read(path: Path, options: ReadOptions) -> Source:
    source = parquet.read(path, options)
    names = source.columns.names
    features = {
        option: [name for name in names if name.partition(".")[0] == first_word]
        for option, first_word in (("actions", "action"), ("observations", "observation"))
    }
    roles = {option: name for option, name in _ROLES.items() if name in names}
    return replace(source, usual_options=cast(ReadOptions, roles | features))

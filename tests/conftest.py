import pandas as pd
import pytest
from hypothesis import settings

import playprint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def picaboo_clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("picaboo")
    playprint.record("picaboo", player="hunter,masher,sniper", steps=600, out=folder / "play.parquet")
    play = pd.read_parquet(folder / "play.parquet").replace({"player": {"masher": "<i>masher</i>"}})
    playprint.clone(play, out=folder / "clones", train_steps=50)
    return folder / "clones"

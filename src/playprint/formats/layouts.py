"""How some data sets arrange their files in folders.

These are apart from the readers, because every search of a folder consults them, and must not import any reader.
"""

import re
from pathlib import Path


class FolderLayout:
    """The usual layout: a file is known by its suffix, and holds a recording by itself."""

    description: str | None = None  # for the list of what Playprint reads
    skipped_prefixes: tuple[str, ...] = ()  # of the files and folders that a search leaves out

    def recognises(self, path: Path) -> bool:
        """Return whether the file has this format because of where it is, whatever its suffix."""
        return False

    def owns(self, folder: Path) -> bool:
        """Return whether the files in the folder and its subfolders are parts of one data set."""
        return False

    def explains(self, path: Path) -> bool:
        """Return whether the file serves a data set, and so is neither read by itself nor worth a mention."""
        return False

    def main_file(self, path: Path) -> Path | None:
        """Return the file to read if the user names this other part of a data set."""
        return None

    def data_set_folder(self, path: Path) -> Path | None:
        """Return the folder whose name is the player's, if the file belongs to a data set of many files."""
        return None

    def player(self, subfolder: str) -> str:
        """Return the player of the files in a subfolder, which is given relative to the folder searched."""
        return subfolder


class MinariLayout(FolderLayout):
    """`NAME/data/metadata.json`, beside one HDF5 file or a numbered folder for each episode."""

    HDF5 = "main_data.hdf5"
    METADATA = "metadata.json"
    description = "Minari's folders"
    skipped_prefixes = ("namespace_metadata.json",)

    def recognises(self, path: Path) -> bool:
        return path.name == self.METADATA and self.owns(path.parent)

    def owns(self, folder: Path) -> bool:
        if not (folder / self.METADATA).exists():
            return False
        return (folder / self.HDF5).exists() or any(folder.glob("[0-9]*/part-0.*"))

    def main_file(self, path: Path) -> Path | None:
        return path.with_name(self.METADATA) if path.name == self.HDF5 else None

    def data_set_folder(self, path: Path) -> Path:
        return path.parents[1] if path.parent.name == "data" else path.parent


class TorcsLayout(FolderLayout):
    """`STYLE/demo_data/label/FOLDER/ROUND.txt`, as in the data of Lin, Chiu and Wu (2021)."""

    _LABELS = re.compile(r"/demo_data/label/[^/]+/[^/]+\.txt$")

    def recognises(self, path: Path) -> bool:
        return bool(self._LABELS.search(path.absolute().as_posix()))

    def data_set_folder(self, path: Path) -> Path:
        return path.parents[3]

    def explains(self, path: Path) -> bool:
        return "demo_data" in path.parts and path.suffix.lower() in (".jpg", ".jpeg", ".png")


class LeRobotLayout(FolderLayout):
    """`NAME/data/CHUNK/FILE.parquet`, beside `NAME/meta/info.json`."""

    description = "LeRobot's folders"

    def recognises(self, path: Path) -> bool:
        data = path.absolute().parent.parent
        return path.suffix == ".parquet" and data.name == "data" and self._is_data_set(data.parent)

    def explains(self, path: Path) -> bool:
        return any(one.name == "meta" and self._is_data_set(one.parent) for one in path.absolute().parents)

    def data_set_folder(self, path: Path) -> Path:
        return path.parents[2]

    def _is_data_set(self, folder: Path) -> bool:
        return (folder / "meta" / "info.json").is_file() and (folder / "data").is_dir()


class AtariLayout(FolderLayout):
    """In the data of Lin, Chiu and Wu (2021), all that is under `ALGORITHM/NUMBER/` is one agent's play.

    Files in any other folder follow the usual layout.
    """

    _AGENT = re.compile(r"(.*?\b(?:DQN|C51|Rainbow|IQN)/\d+)/.*")
    skipped_prefixes = ("demo_video",)

    def player(self, subfolder: str) -> str:
        return self._AGENT.sub(r"\1", subfolder)

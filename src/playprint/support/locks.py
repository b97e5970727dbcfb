"""One writer at a time, for files that are read, added to and written back."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from playprint.support.errors import PlayprintError
from playprint.support.files import require_writable


@contextmanager
def sole_writer(path: Path, force: bool) -> Iterator[None]:
    """Keep other processes and threads from writing `path`, or refuse if one is. The same thread may enter again.

    The lock is the operating system's, so it ends with its process, and a lock file left by a crash blocks nobody.
    """
    require_writable(path, force)
    lock_path = path.absolute().with_name(f".{path.name[:60]}.lock")
    with ExitStack() as cleanup:
        for folder in reversed(lock_path.parents):
            if not folder.exists():
                cleanup.callback(_remove_if_empty, folder)
        try:
            lock_path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(lock_path, is_singleton=True)
            cleanup.enter_context(lock.acquire(timeout=0))
        except Timeout as error:
            raise PlayprintError(
                f"{path} is being written by another Playprint command, so this one changed nothing. "
                "Run it again when that has ended."
            ) from error
        except OSError as error:
            raise PlayprintError(
                f"{path} could not be written: {error.strerror or error}. Check the folder and its free space."
            ) from error
        # On Windows filelock removes the file. Elsewhere it must go while still locked, which filelock allows for.
        if lock.lock_counter == 1 and sys.platform != "win32":
            cleanup.callback(lock_path.unlink, missing_ok=True)
        require_writable(path, force)  # another writer may have finished meanwhile
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()

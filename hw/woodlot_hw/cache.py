"""Keep what is slow to make, safe against interruption and against two commands at once."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def cached(kind: str, inputs: Iterable[str | bytes], make: Callable[[Path], object]) -> Path:
    """The folder that ``make`` fills from ``inputs``. It runs only if no earlier run finished.

    The cache is the folder named by ``WOODLOT_CACHE``, or else the user's usual one.
    """
    digest = hashlib.sha256()
    for part in inputs:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    root = Path(os.environ.get("WOODLOT_CACHE") or user_cache_path("woodlot")).resolve()
    folder = root / f"{kind}-{digest.hexdigest()[:16]}"
    # A mark rather than a rename, because installed tools record the path they were put in.
    finished = folder / ".finished"
    if not finished.exists():
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not finished.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                finished.touch()
    return folder

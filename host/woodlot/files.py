"""Write a file so that an interruption leaves the old one, never half of the new."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import Error


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at ``path``, or the one that it links to, with ``content`` in one step."""
    given = Path(path)
    try:
        if given.exists() and not given.is_file():
            given.write_bytes(content)  # A pipe or a device is written to, never replaced.
            return
        target = Path(os.path.realpath(given))
        with TemporaryDirectory(dir=target.parent, prefix=".woodlot-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {given}: {error.strerror}") from error

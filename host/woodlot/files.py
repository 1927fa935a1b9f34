"""Write a file so that an interruption leaves the old one, never half of the new."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import Error


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file at ``path`` with ``content`` in one step."""
    target = Path(path)
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".woodlot-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {target}: {error.strerror}") from error

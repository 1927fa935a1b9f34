"""Write an export in place of the one before it, and harm no file of the user's."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from ..errors import Error
from ..files import write_whole

#: Lists what export wrote in a folder, as ``sha256sum`` would.
_RECORD = ".woodlot-export"


def write_export(folder: Path, files: Mapping[str, bytes], *, keep_others: bool) -> None:
    """Write ``files``. Unless ``keep_others``, remove what earlier exports wrote besides."""
    record = folder / _RECORD
    text = record.read_text(encoding="utf-8", errors="replace") if record.exists() else ""
    earlier = {(digest, name) for digest, _, name in (s.partition("  ") for s in text.splitlines())}
    written = {(_digest(content), name) for name, content in files.items()}
    others = {(digest, name) for digest, name in earlier if name not in files}
    stale = set() if keep_others else {name for _, name in others if _is_within(folder, name)}
    for name in sorted({*files, *stale}):
        path = folder / name
        if path.exists() and (_digest(path.read_bytes()), name) not in earlier | written:
            raise Error(
                f"{path} is in the way, and is not as export wrote it: move it, or choose another"
                " folder with -o"
            )

    folder.mkdir(parents=True, exist_ok=True)
    # Should this be interrupted, the files of both exports are known.
    _write_record(record, earlier | written)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_whole(folder / name, content)
    for path in (folder / name for name in stale):
        path.unlink()
        if not any(path.parent.iterdir()) and not path.parent.is_symlink():
            path.parent.rmdir()
    _write_record(record, written | others if keep_others else written)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _is_within(folder: Path, name: str) -> bool:
    """Whether a name from the record is that of a file in the folder."""
    return (folder / name).is_file() and folder.resolve() in (folder / name).resolve().parents


def _write_record(record: Path, entries: Iterable[tuple[str, str]]) -> None:
    write_whole(record, "".join(f"{digest}  {name}\n" for digest, name in sorted(entries)).encode())

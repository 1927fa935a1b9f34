from pathlib import Path

import pytest

from woodlot.files import write_whole


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def write_half(path, content):
        path.write_text(content[: len(content) // 2].decode())
        raise KeyboardInterrupt

    (tmp_path / "m.wlot").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "m.wlot", b"the new one")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.wlot": "old"}

import os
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


def test_a_link_still_leads_to_its_file_which_stays_private(tmp_path):
    (tmp_path / "v1.wlot").touch(0o600)
    (tmp_path / "latest.wlot").symlink_to("v1.wlot")
    write_whole(tmp_path / "latest.wlot", b"new")
    assert (tmp_path / "v1.wlot").read_bytes() == b"new"
    assert (tmp_path / "latest.wlot").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(tmp_path / "pipe", b"image")
        assert reader.read() == b"image"

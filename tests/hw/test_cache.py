import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from woodlot_hw.cache import cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WOODLOT_CACHE", str(tmp_path))


def test_what_an_interrupted_build_left_is_not_used():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("thing", ["a"], interrupted)
    folder = cached("thing", ["a"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_a_command_that_waits_for_another_takes_over_when_that_is_killed():
    script = (
        "from woodlot_hw.cache import cached\n"
        "cached('thing', ['a'], lambda folder: [(folder / 'half').touch(), input('begun')])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
        assert other.stdout.read(5) == b"begun"
        with ThreadPoolExecutor(1) as pool:
            mine = pool.submit(cached, "thing", ["a"], lambda folder: (folder / "whole").touch())
            time.sleep(0.1)
            has_waited = not mine.done()
            other.kill()
    assert has_waited
    assert [path.name for path in mine.result().glob("[!.]*")] == ["whole"]


def test_callers_at_once_share_one_build():
    builds = []

    def slow(folder):
        builds.append(folder)
        time.sleep(0.05)
        (folder / "whole").touch()

    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: (cached("thing", ["a"], slow) / "whole").exists(), range(4))
    assert list(found) == [True] * 4
    assert len(builds) == 1


def test_inputs_that_differ_only_in_where_they_are_split_are_different():
    assert cached("thing", ["ab", "c"], print) != cached("thing", ["a", "bc"], print)

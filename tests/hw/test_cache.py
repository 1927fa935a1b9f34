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

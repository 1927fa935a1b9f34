"""Rules that hold for the whole source, and that ruff and mypy do not know."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = sorted(path for room in ("host", "hw", "fw") for path in (ROOT / room).rglob("*.py"))


def test_numba_is_never_asked_for_fast_arithmetic():
    # Numba shares its compiled builtins within a process, flags and all, and caches the result:
    # after one such function, `np.isnan(x ** 2)` is never true in any other.
    assert SOURCE
    assert [path for path in SOURCE if "fastmath" in path.read_text(encoding="utf-8")] == []

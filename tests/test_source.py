"""Rules that hold for the whole source, and that ruff and mypy do not know."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
#: The text of each module, by its path from the top of its package.
SOURCE = {
    path.relative_to(ROOT / folder): path.read_text(encoding="utf-8")
    for folder in ("host", "hw", "fw")
    for path in (ROOT / folder).rglob("*.py")
}


def imported_by(path):
    for node in ast.walk(ast.parse(SOURCE[path])):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), ".".join(path.parts[:-1]))
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def rooms_used():
    """For each folder of the host's package, the others that it imports."""
    rooms = {path.parts[1] for path in SOURCE if path.parts[0] == "woodlot" and path.parts[2:]}
    used = defaultdict(set)
    for path in SOURCE:
        if path.parts[0] == "woodlot" and path.parts[1] in rooms:
            ours = (name.split(".") for name in imported_by(path) if name.startswith("woodlot."))
            used[path.parts[1]] |= {parts[1] for parts in ours} & rooms - {path.parts[1]}
    return used


def test_the_hosts_rooms_import_one_way():
    used = rooms_used()
    assert list(TopologicalSorter(used).static_order())[-1] == "cli"
    assert used["features"] == used["image"] == set()
    assert "device" not in used["learn"]


def test_the_gateware_never_imports_the_host():
    gateware = [path for path in SOURCE if path.parts[0] != "woodlot"]
    packages = {name.partition(".")[0] for path in gateware for name in imported_by(path)}
    assert "amaranth" in packages and "woodlot" not in packages


def test_numba_is_never_asked_for_fast_arithmetic():
    # Numba shares its compiled builtins within a process, flags and all, and caches the result:
    # after one such function, `np.isnan(x ** 2)` is never true in any other.
    assert [path for path, text in SOURCE.items() if "fastmath" in text] == []

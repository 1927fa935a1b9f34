"""The recordings that ship with woodlot. LICENSE.txt, beside them, has their origin and credit."""

from pathlib import Path

#: 2,602 smartwatch recordings of seven shoulder exercises by ten people, for ``woodlot.read``.
RECORDINGS = Path(__file__).with_name("watch_exercises.npz")

"""Mutated images into everything on the host that reads one. Only ``woodlot.Error`` may come out.

Numba checks no index unless it is told to, so this runs in a process where it is.
"""

import contextlib
import io
import random
import sys
import traceback
import warnings
from argparse import Namespace
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from campaigns.isolation import isolated, watched
from campaigns.mutations import Mutator

import woodlot
from woodlot.cli import info
from woodlot.image.cascades import is_cascade
from woodlot_hw.cache import cached

#: ``woodlot info`` takes far longer than the rest, so it gets one image in so many.
_INFO_EVERY = 25


def _use(raw, X, chance, path):
    image = woodlot.Image(raw)
    if chance.randrange(_INFO_EVERY) == 0:
        path.write_bytes(raw)
        with contextlib.redirect_stdout(io.StringIO()):
            info.run(Namespace(image=path, json=chance.randrange(2)))
    device = woodlot.connect("golden")
    device.load(image)
    if is_cascade(image):
        device.detect(X, scale_factor=2)
    elif schedule := chance.choice(["best-first", "rounds", None, None]):
        device.run(X, schedule)
    elif image.about["kind"] == "regressor":
        device.predict(X)
    else:
        device.predict_proba(X)


def _fuzz(specimens, count, seed):
    warnings.simplefilter("ignore")
    cases = [(name, Mutator(raw), X) for name, (raw, X) in specimens.items()]
    outcomes, escapes = Counter(), {}
    with TemporaryDirectory() as folder:
        for number in watched(count):
            name, mutate, X = cases[number % len(cases)]
            chance = random.Random(f"{seed} {number}")
            try:
                _use(mutate(chance), X, chance, Path(folder, "image.wlot"))
                outcomes[f"{name} ran"] += 1
            except woodlot.Error as error:
                outcomes[type(error).__name__] += 1
            except Exception as error:
                where = traceback.format_tb(error.__traceback__)[-1]
                if where not in escapes:
                    print(f"image {number}, {name}:", traceback.format_exc(), file=sys.stderr)
                escapes[where] = error
    assert not escapes, escapes
    return outcomes


def campaign(count=100_000, seed=0):
    from campaigns.specimens import specimens  # The other process has no need of the learners.

    # Numba's cache does not tell checked code from unchecked.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(cached("checked-numba", [], str))}
    return isolated(checked, _fuzz, specimens(), count, seed)

"""Random models and samples through the engine's RTL, against the golden model."""

from collections import Counter

import numpy as np
from forests import STYLES, image_of, random_codes, random_forest
from hw.align.cases import random_aligner, random_recording

from woodlot.device.interpreter import Interpreter
from woodlot.features.views import column_values, prepare
from woodlot_hw.forest.config import EngineConfig
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.gestures import GestureColumn, Summary, View
from woodlot_hw.format.image import Section
from woodlot_hw.format.nodes import MAX_TREES
from woodlot_hw.format.records import join
from woodlot_hw.sim.engine import EngineSimulator

_PLAIN = {"lane_words": 256, "aligners": 0}
#: Each engine's share of the inferences. The small ones simulate far faster.
ENGINES = {
    EngineConfig(walkers=1, columns=16, outputs=8, flash=False, **_PLAIN): 0.6,
    EngineConfig(walkers=2, lane_words=256, outputs=16, aligners=1): 0.24,
    EngineConfig(walkers=4, columns=64, **_PLAIN): 0.11,
    EngineConfig(walkers=8, columns=32, outputs=16, flash=False, **_PLAIN): 0.04,
    EngineConfig(): 0.01,
}
#: Per way of running a model: how often it is chosen, and its share of a full batch of samples.
_WAYS = {"overlapped": (5, 1), "serial": (1, 0.1), "partly in flash": (2, 0.1), "flash": (2, 0.12)}
_BATCH = 2000


def _gestures(rng, samples, shape):
    """A forest that splits at values which its recordings really have."""
    channels, frames, templates = int(rng.integers(1, 4)), int(rng.integers(2, 7)), shape["outputs"]
    aligner = random_aligner(rng, channels, frames, templates, int(rng.integers(frames)))
    codes = np.stack([random_recording(rng, frames, channels) for _ in range(samples)])
    aligned = prepare(codes[:16], aligner)

    def split(rng):
        view = rng.integers(len(View))
        frame = rng.integers(len(Summary) if view == View.SUMMARY else frames)
        costs = templates * (view == View.SUMMARY and frame == Summary.MEAN)
        column = join(GestureColumn, channel=rng.integers(channels + costs), frame=frame, view=view)
        values = column_values(aligned, rng.integers(templates), np.array([column], np.uint16))
        return column, min(int(rng.choice(values[0])), 0xFFFE)

    forest = random_forest(rng, inputs=channels * frames, columns=split, **shape)
    return image_of(forest, aligner), codes.reshape(samples, -1)


def _model(rng, config, samples):
    """An image's kind, the image, and samples for it."""
    is_large = rng.random() < 0.1
    shape = {
        "style": rng.choice(STYLES),
        "outputs": int(rng.integers(1, (config.outputs if is_large else 4) + 1)),
        "trees": int(
            rng.integers(12 * config.walkers + 20 if is_large else 2 * config.walkers + 7)
        ),
        "depth": int(rng.integers(1, 5)),
    }
    samples = max(samples // 8, 1) if is_large else samples
    if config.aligners and rng.random() < 0.4:
        shape["outputs"] = min(shape["outputs"], 8)
        return "gestures", *_gestures(rng, max(samples // 2, 1), shape)
    inputs = int(rng.integers(1, (min(config.columns, 64) if is_large else 5) + 1))
    forest = random_forest(rng, inputs=inputs, **shape)
    return str(shape["style"]), image_of(forest), random_codes(rng, samples, inputs)


def compare(simulator, config, count, seed=0, batch=_BATCH):
    """Run ``count`` inferences on one engine, and say how many there were of each sort."""
    rng, done = np.random.default_rng([seed, config.walkers]), Counter()
    ways = [way for way in _WAYS if config.flash or "flash" not in way]
    weights = np.array([_WAYS[way][0] for way in ways])
    while done["inferences"] < count:
        way = ways[rng.choice(len(ways), p=weights / weights.sum())]
        samples = min(max(int(batch * _WAYS[way][1]), 1), count - done["inferences"])
        kind, image, codes = _model(rng, config, samples)
        if not config.flash and max(map(len, image.lanes)) > config.lane_words:
            continue
        kept = {"flash": 0, "partly in flash": int(rng.integers(1, 8))}.get(way, MAX_TREES)
        resident = min(image.directory_words + kept, config.lane_words)
        schedule, serial = Schedule(rng.integers(len(Schedule))), way in ("serial", "flash")
        simulator.load(image.table_words(resident), image.section(Section.NODES))
        found = simulator.run(
            codes,
            outputs=image.outline.outputs * (schedule == Schedule.ALL),
            overlap=not serial,
            stall_percent=int(rng.choice([0, 0, 30])),
            schedule=schedule,
            serial=serial,
            resident=resident,
        )
        golden, case = Interpreter(image, resident), f"model {done['models']} on {config}"
        scores = golden.scores(codes)
        assert not found.faults.any(), case
        assert np.array_equal(found.labels, scores.argmax(axis=1)), case
        assert schedule != Schedule.ALL or np.array_equal(found.scores, scores), case
        if serial:
            work = golden.run(codes, schedule)
            assert np.array_equal(found.readings["trees"], work.trees), case
            assert np.array_equal(found.readings["visits"], work.visits), case
        done.update({"models": 1, "inferences": len(codes), kind: len(codes), way: len(codes)})
    return done


def campaign(count=1_000_000, seed=0):
    total = Counter()
    for config, share in ENGINES.items():
        quota = round(count * share)
        total += compare(EngineSimulator(config), config, quota, seed, min(_BATCH, quota // 40))
    return total

"""The twin of ``deep_forest.c``."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.image import Section
from woodlot_hw.format.methods import (
    LAYER_FORESTS,
    POWERS,
    ROW_CODES,
    SCAN_FORESTS,
    SHARE_BITS,
    TOP_CODE,
    DeepPlan,
    Layer,
    Scan,
)
from woodlot_hw.format.nodes import Leaf, PlainColumn, Split, Vote
from woodlot_hw.format.records import pick

from ...features.levels import LEVEL, Appendix, level_codes, to_levels
from ...features.powers import softmax_shares
from ...image.paths import Paths
from ...image.plans import MAX_LAYERS, PlanReader, regression_records, require
from ...image.words import is_jump, is_split
from .base import Codes, Cost, Numbers, Pass, Twin

#: Rounding can take a share past one, but not as far as another level.
_TOP_SHARE = (1 << SHARE_BITS) + LEVEL // 2 - 1
_OVERFLOWS = "its sums are too large for the firmware"
#: Cycles to move a code into the row, and to make a share and then a code of a sum.
_CODE, _SHARE = 40, 120
#: Cycles of a regression: for a column, for a class, and for a weight, usually and at most.
_COLUMN, _SOFTMAX, _WEIGHT, _SLOWEST_WEIGHT = 60, 1000, 24, 36


class _Scan(NamedTuple):
    forests: list[range]
    windows: NDArray[np.uint16]


class _Layer(NamedTuple):
    forests: list[range]
    weights: Numbers
    #: A record per class, or none.
    regression: NDArray[np.void]
    shift: int


class DeepForest(Twin):
    """Scans, then layers that each read the one before."""

    def _read(self, reader: PlanReader) -> None:
        plan, header, outline = reader.record(DeepPlan), self.image.header, self.image.outline
        self._powers, self._differences = reader.array("<u2", POWERS), bool(plan["differences"])
        require(self._powers[0] > 0, "its table of powers is empty")
        require(self._powers[1:] <= self._powers[:-1], "its table of powers rises")
        classes, logistic = outline.outputs, bool(plan["logistic"])
        self._scans, columns = [], header.inputs
        for _ in range(plan["scans"]):
            scan = reader.record(Scan)
            shape = int(scan["positions"]), int(scan["size"])
            windows = reader.array("<u2", shape[0] * shape[1]).reshape(shape)
            require(shape[1] <= header.inputs and (windows < header.inputs).all(), "a bad window")
            self._scans.append(_Scan(self._groups(scan["forests"]), windows))
            columns += len(windows) * SCAN_FORESTS * classes
        added = (LAYER_FORESTS + logistic) * classes
        require(
            classes == header.outputs
            and columns + added == outline.inputs <= ROW_CODES - 2 * added
            and 1 <= plan["layers"] <= MAX_LAYERS,
            "its plan does not match its trees",
        )
        self._layers = []
        for depth in range(plan["layers"]):
            layer, width = reader.record(Layer), columns + added * (depth > 0)
            require(
                layer["columns"] == width * logistic and layer["shift"] < 32, "a bad regression"
            )
            weights = layer["weights"][: LAYER_FORESTS + logistic].astype(np.int64)
            regression = reader.array(regression_records(width), classes * logistic)
            reach = np.abs(regression["weights"].astype(np.int64)).sum(axis=1) * TOP_CODE
            require(reach + np.abs(regression["bias"].astype(np.int64)) < 1 << 31, _OVERFLOWS)
            require(weights * _TOP_SHARE < 1 << 32, _OVERFLOWS)
            forests = self._groups(layer["forests"])
            self._layers.append(_Layer(forests, weights, regression, int(layer["shift"])))
        self._check_trees(columns)

    def _check_trees(self, first_width: int) -> None:
        """The firmware has no room for a share above one, and leaves old codes beyond a pass's."""
        nodes, paths = self.image.nodes, Paths(self.image)
        splits = is_split(nodes)
        leaves = pick(Leaf, "value", nodes) * (~splits & ~is_jump(nodes))
        votes = pick(Vote, "counts", pick(Split, "link", nodes)) << self.image.outline.unit_shift
        most = paths.longest([leaves, 0 * leaves], at_ends=[leaves, votes * splits])
        bias = self.image.words(Section.BIASES).max()
        narrow = [(scan.windows.shape[1], scan.forests) for scan in self._scans]
        narrow.append((first_width, self._layers[0].forests))
        scanning = [scan.forests for scan in self._scans]
        for forests in scanning + [layer.forests for layer in self._layers]:
            sound = [bias + most[trees].sum() <= len(trees) * _TOP_SHARE for trees in forests]
            require(sound, _OVERFLOWS)
        columns = pick(PlainColumn, "index", pick(Split, "column", nodes))
        for width, forests in narrow:
            strays = splits & (columns >= width)
            found = paths.longest(strays, at_ends=strays)
            require([not found[trees].any() for trees in forests], "a split reads no input")

    def _scores(self, codes: Codes, make_pass: Pass) -> Numbers:
        scanned = [
            level_codes(to_levels(make_pass(trees, codes[:, window]) // len(trees)))
            for scan in self._scans
            for window in scan.windows
            for trees in scan.forests
        ]
        rows = base = np.hstack([codes, *scanned])
        appendix = Appendix(self._differences)
        for layer in self._layers:
            shares = [make_pass(trees, rows) // len(trees) for trees in layer.forests]
            if len(layer.regression):
                shares.append(self._softmax(layer, rows))
            rows = np.hstack([base, appendix.after(to_levels(np.hstack(shares)))])
        return np.tensordot(self._layers[-1].weights, shares, 1)

    def _softmax(self, layer: _Layer, rows: NDArray[Any]) -> Numbers:
        # The firmware reads only the low byte, which is the whole of any sound code.
        codes = rows.astype(np.int64) & TOP_CODE
        sums = codes @ layer.regression["weights"].T + layer.regression["bias"]
        return softmax_shares(self._powers, sums, layer.shift)

    def cost(self) -> Cost:
        """In the worst case, no code has a hexadecimal digit that is zero."""
        passes = [trees for scan in self._scans for _ in scan.windows for trees in scan.forests]
        passes += [trees for layer in self._layers for trees in layer.forests]
        moved = self.image.header.inputs + sum(scan.windows.size for scan in self._scans)
        weights = sum(layer.regression["weights"].size for layer in self._layers)
        logits = sum(len(layer.regression) for layer in self._layers)
        shares = len(passes) * self.image.outline.outputs + logits
        fixed = moved * _CODE + shares * _SHARE + logits * _SOFTMAX
        fixed += weights // self.image.outline.outputs * _COLUMN
        return Cost(fixed + weights * _WEIGHT, fixed + weights * _SLOWEST_WEIGHT, passes)

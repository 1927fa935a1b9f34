"""The twin of ``path_nodes.c``."""

import numpy as np

from woodlot_hw.format.image import Group
from woodlot_hw.format.methods import ROW_CODES, PathPlan

from ...features.paths import stopping_nodes
from ...image.plans import PlanReader, as_dtype, path_records, require
from .base import Codes, Cost, Numbers, Pass, Twin

#: Cycles to read and test a node, for each of its columns, to add a tree's answer, and to divide.
_PROBE, _COLUMN, _TREE, _DIVIDE = 560, 64, 300, 1500


class PathNodes(Twin):
    """The weighted mean of the nodes at which the trees stop."""

    def _read(self, reader: PlanReader) -> None:
        plan, header, outline = reader.record(PathPlan), self.image.header, self.image.outline
        self._k = int(plan["k"])
        self._passes = self._groups(reader.array(as_dtype(Group), plan["passes"]))
        self._nodes = nodes = reader.array(path_records(outline.inputs), plan["nodes"])
        self._links = np.column_stack([nodes["parent"], nodes["leap"]]).astype(np.int64)
        self._spans = np.ascontiguousarray(nodes["spans"].transpose(0, 2, 1))
        require(
            (header.inputs, header.outputs) == (outline.inputs, 1)
            and nodes.itemsize <= 2 * ROW_CODES
            and 0 < max(map(len, self._passes), default=0) <= outline.outputs,
            "its plan does not match its trees",
        )
        parents, leaps = self._links.T
        require((leaps <= parents) & (parents <= np.arange(len(nodes))), "a path does not rise")
        require((nodes["weight"] > 0) & (nodes["weight"] <= 0xFFFF), "a weight is out of range")

    def _scores(self, codes: Codes, make_pass: Pass) -> Numbers:
        total, weight = np.zeros((2, len(codes)), np.int64)
        for trees in self._passes:
            for leaves in make_pass(trees, codes).T[: len(trees)].copy():
                require(leaves < len(self._nodes), "a leaf has no record")
                stops = stopping_nodes(codes, leaves, self._links, self._spans, self._k)
                weights = self._nodes["weight"][stops].astype(np.int64)
                total += self._nodes["value"][stops] * weights
                weight += weights
        return ((total + weight // 2) // weight)[:, np.newaxis]

    def cost(self) -> Cost:
        """Expects a second look in every tree; the worst case has the longest search in each."""
        columns, parents = self.image.outline.inputs, self._links[:, 0]
        depth, level = 0, np.arange(len(parents))
        while len(level := np.unique(parents[level[parents[level] != level]])):
            depth += 1
        usual, most = (2, 1 + min(depth, 4 * depth.bit_length())) if self._k <= columns else (1, 1)
        expected, worst = (
            _DIVIDE + self.image.trees * (_TREE + probes * (_PROBE + _COLUMN * columns))
            for probes in (min(usual, most), most)
        )
        return Cost(expected, worst, self._passes)

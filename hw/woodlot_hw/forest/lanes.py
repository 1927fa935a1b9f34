"""A walker's block RAM: the first words of its lanes."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, memory, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..format.image import Section
from ..format.nodes import LANES, WORD_BITS, Jump
from ..pipeline import delayed
from .config import EngineConfig
from .messages import Start, walk_layout
from .ports import LANE_SHIFT, Load

# Block RAM is 9 bits wide at this depth. Apart, the last 4 bits take half a block, not a whole one.
_SLICES = {"low": slice(0, 36), "high": slice(36, WORD_BITS)}


def fresh_layout(config: EngineConfig) -> data.StructLayout:
    """A walk that is about to begin, or a wipe that travels like one."""
    return data.StructLayout({"valid": 1, "wipe": 1, "walk": walk_layout(config)})


class LaneMemory(wiring.Component):
    """Hold the lanes of walker ``number``, and look its trees up in their directories.

    ``word`` is the word at ``walk``, two cycles later. ``fresh`` is the root of the tree in
    ``start``, four cycles later; that look-up uses the port that is otherwise only for loading.
    In a detector the root is the directory's own word.
    """

    def __init__(self, config: EngineConfig, number: int) -> None:
        self._config, self._number = config, number
        super().__init__(
            {
                "load": In(Load),
                "load_word": In(WORD_BITS),
                "start": In(Start),
                "fresh": Out(fresh_layout(config)),
                "walk": In(walk_layout(config)),
                "word": Out(WORD_BITS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config = self._config
        walker_bits, lane_bits = exact_log2(config.walkers), exact_log2(LANES // config.walkers)
        word_bits = exact_log2(config.lane_words)

        loaded = self.load.payload
        loaded_lane = loaded.index[LANE_SHIFT:]
        is_mine = (loaded.section == Section.NODES) & (loaded_lane[:walker_bits] == self._number)
        lane, row = self.start.tree[:lane_bits], self.start.tree[lane_bits:][:word_bits]
        entry = Signal(word_bits)
        m.d.comb += entry.eq(row)
        address = delayed(
            m,
            Mux(
                self.load.valid,
                Cat(loaded.index[:word_bits], loaded_lane[walker_bits:]),
                Cat(entry, lane),
            ),
        )
        writes = delayed(m, self.load.valid & is_mine, reset=True)

        walked, listed = [], []
        for name, bits in _SLICES.items():
            written = self.load_word[bits]
            m.submodules[name] = part = memory.Memory(
                shape=len(written), depth=config.node_words // config.walkers, init=[]
            )
            walking, writing, directory = part.read_port(), part.write_port(), part.read_port()
            m.d.comb += [
                walking.addr.eq(Cat(self.walk.address[:word_bits], self.walk.lane)),
                writing.en.eq(writes),
                writing.addr.eq(address),
                writing.data.eq(written),
                directory.addr.eq(address),
                directory.en.eq(~writes),
            ]
            walked.append(walking.data)
            listed.append(directory.data)
        m.d.comb += self.word.eq(delayed(m, Cat(walked)))

        jump = Jump(delayed(m, Cat(listed)))
        order = self.start.order
        after_entry = delayed(m, row + 1, 3)
        root = after_entry + jump.offset
        if config.features:
            root = delayed(m, self.start.tree[lane_bits:], 3) | Const(0, len(root))
        top = len(self.fresh.walk.address) - 1
        fresh = Signal(fresh_layout(config), reset_less=True)
        m.d.sync += [
            fresh.wipe.eq(delayed(m, order.wipe, 3)),
            fresh.walk.address.eq(Cat(root[:top], root[top:].any())),
            fresh.walk.lane.eq(delayed(m, lane, 3)),
            fresh.walk.slot.eq(delayed(m, order.slot, 3)),
            fresh.walk.group.eq(delayed(m, order.group, 3)),
            fresh.walk.reach.eq(jump.reach),
        ]
        m.d.comb += [
            self.fresh.eq(fresh),
            self.fresh.valid.eq(delayed(m, order.valid, 4, reset=True)),
        ]
        return m

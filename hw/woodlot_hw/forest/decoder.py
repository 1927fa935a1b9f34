"""What a node word does to a walk, worked out while its comparison is under way."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..format.nodes import (
    ADDRESS_BITS,
    OUTPUT_BITS,
    VALUE_BITS,
    WORD_BITS,
    Jump,
    Kind,
    Leaf,
    Split,
    Vote,
)
from ..pipeline import delayed
from .ports import RESIDENT_BITS


def side_layout(address_bits: int) -> data.StructLayout:
    """What follows if a walk takes one side: it ``adds`` the value, then ``ends`` or moves on."""
    return data.StructLayout({"address": address_bits, "on_chip": 1, "ends": 1, "adds": 1})


class Decoder(wiring.Component):
    """Give both sides of the word at an address, ``LATENCY`` cycles later.

    A jump or a leaf has only a near side. If the walk ``stays``, the word is ignored, and the near
    side is the same address.
    """

    LATENCY = 3

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                "word": In(WORD_BITS),
                "stays": In(1),
                "address": In(address_bits),
                "resident": In(RESIDENT_BITS),
                "unit": In(VALUE_BITS),
                "is_split": Out(1),
                "far_is_left": Out(1),
                "near": Out(side_layout(address_bits)),
                "far": Out(side_layout(address_bits)),
                "output": Out(OUTPUT_BITS),
                "value": Out(VALUE_BITS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        split, leaf, jump = Split(self.word), Leaf(self.word), Jump(self.word)
        vote = Vote(split.link)
        is_plain = split.kind == Kind.PLAIN
        is_jump, is_leaf = is_plain & jump.is_jump, is_plain & ~jump.is_jump
        is_branch = split.kind == Kind.BRANCH
        present = ~self.stays

        near_skip = Signal(ADDRESS_BITS, reset_less=True)
        m.d.sync += near_skip.eq(
            Mux(present, Mux(is_jump, jump.offset, is_branch & (split.link == 0)), 0)
        )
        here, moves = delayed(m, self.address), delayed(m, present)
        top = len(self.address) - 1
        for side, skip, ends, adds in (
            (
                self.near,
                near_skip,
                present & ((split.kind == Kind.FORK) | (is_leaf & ~leaf.more)),
                present & is_leaf,
            ),
            (self.far, delayed(m, split.link), ~is_branch, ~is_branch & vote.counts),
        ):
            # The extra low bit carries `moves` in, so one adder does all three terms.
            target = (Cat(moves, here) + Cat(moves, skip))[1:]
            address = delayed(m, Cat(target[:top], target[top:].any()))
            m.d.comb += [
                side.address.eq(delayed(m, address)),
                side.on_chip.eq(delayed(m, address < self.resident)),
                side.ends.eq(delayed(m, ends, self.LATENCY)),
                side.adds.eq(delayed(m, adds, self.LATENCY)),
            ]
        for port, value in (
            (self.is_split, present & ~is_plain),
            (self.far_is_left, split.far_is_left),
            (self.output, Mux(is_plain, leaf.output, vote.output)),
            (self.value, Mux(is_plain, leaf.value, self.unit)),
        ):
            m.d.comb += port.eq(delayed(m, value, self.LATENCY))
        return m

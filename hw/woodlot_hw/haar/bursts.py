"""Start runs of trees on the walkers, and count what comes of them."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, fifo, wiring
from amaranth.lib.wiring import In, Out

from ..forest.messages import Credit, Start
from ..pipeline import delayed, lut_ram, peek, write
from .ports import SLOT_BITS, SLOTS, TOTAL_BITS, TREE_BITS, Burst

WALKERS = 2
#: With this many bursts waiting, the walkers will not run dry while a slot takes a second look.
_BACKLOG = 3


class Account(data.Struct):
    """All that a slot has ever lost and gained, and the trees that it has ended. Each wraps."""

    loss: TOTAL_BITS
    gain: TOTAL_BITS
    trees: TREE_BITS


class Bursts(wiring.Component):
    """Queue a ``burst`` for each slot at most, and start two trees in each cycle without ``hold``.

    ``account`` is that of ``slot``, ``ACCOUNT_LATENCY`` cycles later.
    """

    ACCOUNT_LATENCY = 2

    deals: In(1)
    burst: In(Burst)
    hold: In(1)
    starts: Out(Start).array(WALKERS)
    backlogged: Out(1)
    credits: In(Credit).array(WALKERS)
    slot: In(SLOT_BITS)
    account: Out(Account)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.queue = queue = fifo.SyncFIFO(width=len(self.burst.as_value()), depth=SLOTS)
        busy, current = Signal(), Signal(Burst, reset_less=True)
        goes, is_ending = busy & ~self.hold, current.count <= WALKERS
        m.d.comb += [queue.w_en.eq(self.deals), queue.w_data.eq(self.burst)]
        m.d.sync += self.backlogged.eq(queue.level >= _BACKLOG)
        with m.If(~busy | (goes & is_ending)):
            m.d.comb += queue.r_en.eq(1)
            m.d.sync += [busy.eq(queue.r_rdy), current.eq(queue.r_data)]
        with m.Elif(goes):
            m.d.sync += current.first.eq(current.first + WALKERS)
            m.d.sync += current.count.eq(current.count - WALKERS)

        accounts = []
        for number, (start, credit) in enumerate(zip(self.starts, self.credits, strict=True)):
            is_mine = (current.count != 1) | (current.first[0] == number)
            m.d.sync += [
                start.order.valid.eq(goes & is_mine),
                start.order.group.eq(current.slot),
                start.tree.eq((current.first + (WALKERS - 1 - number))[1:]),
            ]

            ledger, after = lut_ram(m, f"ledger{number}", Account, SLOTS), Signal(Account)
            slot, before = delayed(m, credit.group), Signal(Account)
            # A walk that ends with nothing to add still bears the value of the side it passed by.
            gains = credit.ends & ~credit.adds
            m.d.comb += [
                before.eq(peek(m, ledger, slot)),
                after.loss.eq(before.loss + delayed(m, Mux(credit.adds, credit.value, 0))),
                after.gain.eq(before.gain + delayed(m, Mux(gains, credit.value, 0))),
                after.trees.eq(before.trees + delayed(m, credit.ends)),
            ]
            write(m, ledger, slot, after, 1)
            accounts.append(delayed(m, peek(m, ledger, self.slot)))
        for name in ("loss", "gain", "trees"):
            m.d.sync += self.account[name].eq(accounts[0][name] + accounts[1][name])
        return m

"""The bus between the CPU, the blocks that move data, RAM and the registers."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

#: As seen by the initiator, which holds its outputs steady from ``request`` until ``done``.
#: ``address`` counts words. ``write`` has a bit for each byte to write, and is zero for a read,
#: whose ``read_data`` is valid along with ``done``.
Bus = wiring.Signature(
    {
        "request": Out(1),
        "address": Out(30),
        "write": Out(4),
        "write_data": Out(32),
        "done": In(1),
        "read_data": In(32),
    }
)

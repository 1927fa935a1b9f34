"""The original Nexys4, with cellular RAM. Pins from Digilent's Nexys-4-Master.xdc."""

from ..board import XC7A100T, Board, Pinout

BOARD = Board(
    name="nexys4",
    title="Digilent Nexys4",
    fpga=XC7A100T,
    oscillator_hz=100_000_000,
    pins=Pinout(
        clock="E3",
        reset_n="C12",
        uart_rx="C4",
        uart_tx="D4",
        flash_cs_n="L13",
        flash_dq="K17 K18 L14 M14",
        leds="T8 V9 R8 T6 T5 T4 U7 U6",
        # The RAM's CE#, OE# and WE#, which would be pulled low if left unused.
        held_high="L18 H14 R11",
    ),
    # openFPGALoader has no entry for this board; its successor has the same FPGA and cable.
    programmer="nexys_a7_100",
    usb_id=(0x0403, 0x6010),
)

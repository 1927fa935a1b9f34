"""The Nexys4 DDR, sold later as the Nexys A7-100T. Pins from Digilent's Nexys-4-DDR-Master.xdc."""

from ..board import XC7A100T, Board, Pinout

BOARD = Board(
    name="nexys4ddr",
    title="Digilent Nexys4 DDR and Nexys A7-100T",
    fpga=XC7A100T,
    oscillator_hz=100_000_000,
    pins=Pinout(
        clock="E3",
        reset_n="C12",
        uart_rx="C4",
        uart_tx="D4",
        flash_cs_n="L13",
        flash_dq="K17 K18 L14 M14",
        leds="H17 K15 J13 N14 R18 V17 U17 U16",
    ),
    programmer="nexys_a7_100",
    usb_id=(0x0403, 0x6010),
)

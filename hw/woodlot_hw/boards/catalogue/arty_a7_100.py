"""The Arty A7-100T. Pins from Digilent's Arty-A7-100-Master.xdc."""

from ...soc.config import SocConfig
from ..board import XC7A100T, Board, Pinout

BOARD = Board(
    name="arty-a7-100",
    title="Digilent Arty A7-100T",
    fpga=XC7A100T,
    oscillator_hz=100_000_000,
    pins=Pinout(
        clock="E3",
        reset_n="C2",
        uart_rx="A9",
        uart_tx="D10",
        flash_cs_n="L13",
        flash_dq="K17 K18 L14 M14",
        leds="H5 J5 T9 T10",
        # Pmod JD.
        echo_out="E2 G2 D4 F3",
        echo_in="D3 F4 D2",
    ),
    programmer="arty_a7_100t",
    usb_id=(0x0403, 0x6010),
    config=SocConfig(accelerometer=False, display=False),
)

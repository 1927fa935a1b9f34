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
        # Pmod JD.
        echo_out="H2 F3 H4 G3",
        echo_in="H1 G1 G4",
        accelerometer_out="D15 F15 F14",
        accelerometer_in="E15 B13",
        display="T10 R10 K16 K13 P15 T11 L18 H15  J17 J18 T9 J14 P14 T14 K2 U13",
    ),
    programmer="nexys_a7_100",
    usb_id=(0x0403, 0x6010),
)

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
        # Pmod JD.
        echo_out="H2 F3 H4 G3",
        echo_in="H1 G1 G4",
        accelerometer_out="C15 D15 B14",
        accelerometer_in="D13 C16",
        display="L3 N1 L5 L4 K3 M2 L6 M4  N6 M6 M3 N5 N2 N4 L1 M1",
    ),
    # openFPGALoader has no entry for this board; its successor has the same FPGA and cable.
    programmer="nexys_a7_100",
    usb_id=(0x0403, 0x6010),
)

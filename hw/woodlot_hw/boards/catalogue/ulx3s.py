"""The ULX3S with the 85F. Pins from its makers' ulx3s_v20.lpf."""

from ...forest.config import EngineConfig
from ...soc.config import SocConfig
from ..board import LFE5U_85F, Board, Pinout

BOARD = Board(
    name="ulx3s",
    title="Radiona ULX3S 85F",
    fpga=LFE5U_85F,
    oscillator_hz=25_000_000,
    pins=Pinout(
        clock="G2",
        reset_n="D6",
        uart_rx="M1",
        uart_tx="L4",
        flash_cs_n="R2",
        flash_dq="W2 V2 Y2 W1",
        leds="B2 C2 C1 D2 D1 E2 E1 H3",
        # The ESP32's GPIO0, which selects its boot loader when low.
        held_high="L2",
    ),
    programmer="ulx3s",
    usb_id=(0x0403, 0x6015),
    config=SocConfig(
        engine=EngineConfig(walkers=4, lane_words=2048, outputs=32, aligners=1),
        clock_hz=65_000_000,
        # Just past the largest bitstream, because some of these boards have only 4 MiB.
        model_start=0x28_0000,
        ultrasound=False,
        accelerometer=False,
        display=False,
    ),
)

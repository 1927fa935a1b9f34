import re

import pytest
from amaranth_boards.arty_a7 import ArtyA7_100Platform
from amaranth_boards.nexys4ddr import Nexys4DDRPlatform
from amaranth_boards.ulx3s import ULX3S_85F_Platform
from hw.boards.stand_in import StandIn

from woodlot_hw.boards import BOARDS
from woodlot_hw.boards.build import platform_for
from woodlot_hw.soc.config import SocConfig


def published(platform, *, reset, flash, leds):
    """The pins that amaranth-boards gives for a board."""

    def pins(name, part=None, number=0):
        resource = platform.lookup(name, number)
        if part:
            (resource,) = (each for each in resource.ios if each.name == part)
        return resource.ios[0].names

    return {
        "clock": pins(platform.default_clk),
        "reset_n": pins(reset),
        "uart_rx": pins("uart", "rx"),
        "uart_tx": pins("uart", "tx"),
        "flash_cs_n": pins(flash, "cs"),
        "flash_dq": [pins(flash, line)[0] for line in ("copi", "cipo", "wp", "hold")],
        "leds": [pins("led", number=n)[0] for n in range(leds)],
    }


def pmod_jd(platform):
    """Where docs/standalone.md has the ultrasonic sensor wired."""
    pins = platform.connectors["pmod", 3].mapping
    return {
        "echo_out": [pins[number] for number in ("7", "10", "1", "4")],
        "echo_in": [pins[number] for number in ("2", "3", "8")],
    }


def accelerometer_and_display(platform):
    chip, segments = (
        {part.name: part.ios[0].names[0] for part in platform.lookup(name).ios}
        for name in ("accelerometer", "display_7seg")
    )
    return {
        "accelerometer_out": [chip["cs"], chip["clk"], chip["copi"]],
        "accelerometer_in": [chip["cipo"], chip["int"]],
        "display": [segments[name] for name in [*"abcdefg", "dp"]]
        + platform.lookup("display_7seg_an").ios[0].names,
    }


DDR = published(Nexys4DDRPlatform(), reset="rst", flash="spi_flash_1x", leds=8)
DDR |= pmod_jd(Nexys4DDRPlatform()) | accelerometer_and_display(Nexys4DDRPlatform())
DOCUMENTED = {
    "nexys4ddr": DDR,
    # Digilent's Nexys-4-Master.xdc differs from the DDR board's in led[], and has RamCEn, OEn, WEn.
    "nexys4": DDR
    | {
        "leds": ["T8", "V9", "R8", "T6", "T5", "T4", "U7", "U6"],
        "held_high": ["L18", "H14", "R11"],
        # It differs in these too: aclSS, SCK, MOSI; aclMISO, Int1; seg[], dp, an[].
        "accelerometer_out": ["C15", "D15", "B14"],
        "accelerometer_in": ["D13", "C16"],
        "display": [
            *("L3", "N1", "L5", "L4", "K3", "M2", "L6", "M4"),
            *("N6", "M6", "M3", "N5", "N2", "N4", "L1", "M1"),
        ],
    },
    "arty-a7-100": published(ArtyA7_100Platform(), reset="rst", flash="spi_flash_1x", leds=4)
    | pmod_jd(ArtyA7_100Platform()),
    # wifi_gpio0 in ulx3s_v20.lpf.
    "ulx3s": published(ULX3S_85F_Platform(), reset="button_pwr", flash="spi_flash", leds=8)
    | {"held_high": ["L2"]},
}


@pytest.mark.parametrize("name", BOARDS)
def test_every_port_is_constrained_to_its_documented_pin_at_3v3(name, tmp_path):
    board = BOARDS[name]
    platform_for(board).write_folder(StandIn(), tmp_path)
    constraints = next(tmp_path.glob("pins.*")).read_text()
    xdc = re.findall(r"LOC (\w+) \[get_ports \{(.*)\}\]", constraints)
    lpf = re.findall(r'LOCATE COMP "(.*)" SITE "(\w+)"', constraints)
    located = dict(lpf) or {port: pin for pin, port in xdc}
    assert located == {
        f"{signal}_0__io" + (f"[{bit}]" if len(pins) > 1 else ""): pin
        for signal, pins in DOCUMENTED[name].items()
        for bit, pin in enumerate(pins)
    }
    assert constraints.count("LVCMOS33") == len(located) == len(set(located.values()))

    top = (tmp_path / f"{board.design_name}.il").read_text().partition("\nend\n")[0]
    widths = re.findall(r"wire width (\d+) (?:input|output|inout) ", top)
    assert sum(map(int, widths)) == len(located)


def test_the_nexys4_is_the_soc_that_is_simulated():
    assert BOARDS["nexys4"].config == SocConfig()


@pytest.mark.parametrize("name", BOARDS)
def test_every_clock_divides_exactly_into_the_one_baud_rate(name):
    config = BOARDS[name].config
    assert config.baud == SocConfig().baud
    assert config.clock_hz % config.baud == 0

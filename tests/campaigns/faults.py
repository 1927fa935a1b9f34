"""The faults to plant. By file: the tests that should notice, and each text with its stand-in."""

_ENGINE = "tests/hw/forest/test_engine.py -k 'overlapping or out_of_the_image'"
_STREAMS = "tests/hw/test_stream_proofs.py -k "
_SENSORS = "tests/hw/sensors/test_proofs.py -k "
_FLASH = "tests/hw/flash/test_controller_proof.py"
_PACKER = "tests/host/compiler/test_packer.py tests/host/device/test_interpreter.py"
_IMPORTS = "tests/host/compiler/imported/test_pitfalls.py"

FAULTS = {
    "hw/woodlot_hw/forest/judge.py": (
        "tests/hw/forest/test_judge_proof.py -k never_dropped",
        ("can_win = high >= ", "can_win = high > "),
        ("(low > leader.score)", "(low >= leader.score)"),
        ("second.as_value() < leader.as_value()", "second.score <= leader.score"),
        ("is_spent = quiet & ", "is_spent = "),
    ),
    "hw/woodlot_hw/flash/framer.py": (
        _FLASH,
        ('go("dummy", self.settings.dummy)', 'go("data", 2)'),
        ("STAY, LEAVE = 0xA5, 0xFF", "STAY, LEAVE = 0xA5, 0xAF"),
        ("beat.drive.eq(GUARD_LINES | 1)", "beat.drive.eq(GUARD_LINES | 3)"),
    ),
    "hw/woodlot_hw/flash/shifter.py": (
        _FLASH,
        ("gap.eq(self._gap - 1)", "gap.eq(self._gap - 2)"),
        ("with m.If(self.release & listening)", "with m.If(self.release)"),
    ),
    "hw/woodlot_hw/flash/controller.py": (
        _FLASH,
        ("framer.room.eq(~owed[-1])", "framer.room.eq(owed <= PREFETCH)"),
    ),
    "hw/woodlot_hw/soc/feeder.py": (
        _STREAMS + "feeder",
        ("halves[-1]", "halves[0]"),
    ),
    "hw/woodlot_hw/core/intake.py": (
        _STREAMS + "intake",
        ('with m.State("padding"), m.If(room):', 'with m.State("padding"):'),
    ),
    "hw/woodlot_hw/forest/slots.py": (
        _STREAMS + "verdict",
        ("_State.DECIDED) & ~sweeping)", "_State.DECIDED))"),
    ),
    "hw/woodlot_hw/soc/uart.py": (
        "tests/hw/soc/test_uart_proof.py",
        ("bits_left.eq(_FRAME_BITS - 1)", "bits_left.eq(_FRAME_BITS - 2)"),
        (" & (~self.bytes.valid | self.bytes.ready)", ""),
    ),
    "hw/woodlot_hw/soc/frames.py": (
        "tests/hw/soc/test_frames_proof.py",
        ("begun & (address == limit)", "begun & (address > limit)"),
        ("with m.If(~out.valid):", "with m.If(1):"),
        ("(byte == END) | (byte == ESCAPE)", "byte == END"),
    ),
    "hw/woodlot_hw/soc/copier.py": (
        "tests/hw/soc/test_copier_proof.py",
        ("~self.ram.request | self.ram.done", "1"),
    ),
    "hw/woodlot_hw/core/outlet.py": (
        _STREAMS + "outlet",
        ("has_room & self.amid_scores", "self.amid_scores"),
    ),
    "hw/woodlot_hw/forest/opener.py": (
        "tests/hw/forest/test_engine.py -k long_sample",
        ("self.paused.eq(1)", "self.paused.eq(0)"),
    ),
    "hw/woodlot_hw/forest/ledger.py": (
        _ENGINE,
        ("peek(m, totals, address) + amount)", "(peek(m, totals, address) + amount)[:32])"),
    ),
    "hw/woodlot_hw/forest/dealer.py": (
        _ENGINE,
        ("number < first_walker", "number <= first_walker"),
    ),
    "hw/woodlot_hw/forest/decoder.py": (
        _ENGINE,
        ("address < self.resident", "address <= self.resident"),
    ),
    "hw/woodlot_hw/forest/fetcher.py": (
        _ENGINE,
        ("index >= words", "index > words"),
    ),
    "hw/woodlot_hw/sensors/spi.py": (
        _SENSORS + "spi",
        ("halves_left > 2", "halves_left > 1"),
        ("Cat(sampled, self.reply)", "Cat(line, self.reply)"),
    ),
    "hw/woodlot_hw/sensors/ultrasound/outbox.py": (
        _SENSORS + "outbox",
        ("[index.eq(index + 1), settled.eq(0)]", "[index.eq(index + 1)]"),
        ("dropped.eq(self.busy)", "dropped.eq(full)"),
    ),
    "hw/woodlot_hw/sensors/port.py": (
        _SENSORS + "the_port",
        ("(passing | ~goes_on)", "(passing | ~in_frame)"),
        ("readings.ready | ~passing", "readings.ready | ~self.listening"),
    ),
    "fw/woodlot_fw/link.c": (
        "tests/fw/test_link.py",
        ("part->length > store.length - part->offset", "part->length > store.length"),
        ("LINK_REPLY_BYTES - sizeof(struct reply))", "LINK_REPLY_BYTES)"),
    ),
    "fw/woodlot_fw/infer.c": (
        "tests/fw/test_link.py",
        ("sizeof(uint32_t) + batch.samples;", "sizeof(uint32_t);"),
        ("sizeof *request != batch.samples", "sizeof *request > batch.samples"),
    ),
    "fw/woodlot_fw/model.c": (
        "tests/fw/test_link.py",
        ("extent.length > store.length - extent.offset", "extent.length > store.length"),
        ("if (lane_starts[lane] < lane_starts[lane - 1]) return false;", ""),
    ),
    "fw/woodlot_fw/ranks.h": (
        "tests/fw/test_raw_features.py",
        ("key.flip) < key.flipped", "key.flip) <= key.flipped"),
        ("~WOODLOT_SIGN) > WOODLOT_INFINITY", "~WOODLOT_SIGN) >= WOODLOT_INFINITY"),
    ),
    "fw/woodlot_fw/store.c": (
        "tests/fw/test_store.py",
        ("status == FLASH_STATUS_OK ? retire(flash.start) : status", "status"),
        ("offset > update.written)", "offset > update.written + 1)"),
    ),
    "fw/woodlot_fw/flash.c": (
        "tests/fw/test_flash.py",
        ("return address >= flash.start && address", "return address"),
    ),
    "host/woodlot/compiler/packer.py": (
        _PACKER,
        ("np.maximum(-(-peaks >> shift), 1)", "np.maximum(peaks >> shift, 1)"),
        ("if ceilings.max() >> SCORE_BITS:", "if ceilings.max() >> SCORE_BITS + 1:"),
        ("if number > limit:", "if number > limit + 1:"),
    ),
    "host/woodlot/compiler/graph.py": (
        _PACKER,
        ("]] == 1 << unit_shift]", "]] >= 1 << unit_shift]"),
    ),
    "host/woodlot/compiler/layout.py": (
        _PACKER,
        ("not 0 < link <= _MAX_LINK", "not 0 < link <= _MAX_LINK + 1"),
    ),
    "host/woodlot/compiler/imported/floats.py": (
        _IMPORTS,
        ("np.where(nearest > values,", "np.where(nearest >= values,"),
    ),
    "host/woodlot/compiler/imported/columns.py": (
        _IMPORTS,
        ("places - firsts[owners], COLUMN_EDGES)", "places - firsts[owners], COLUMN_EDGES + 1)"),
    ),
}

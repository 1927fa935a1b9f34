"""Framing, and the link's recovery from a bad line."""

import random

import numpy as np
import pytest
from forests import plain_scores, random_codes
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated import assert_runs, model

import woodlot
from woodlot.device.batches import infer
from woodlot.device.link import ATTEMPTS, Deframer, Link, frame
from woodlot.device.linked import LinkedDevice
from woodlot.device.refusals import Refusal, explain
from woodlot_hw.forest.ports import Schedule
from woodlot_hw.format.flash import FlashStatus
from woodlot_hw.format.link import REQUEST_BYTES, Command, Mode, Status


class BadWire:
    """Flips, drops, adds or swallows bytes in a share of the transfers, in both directions."""

    name = "the bad wire"

    def __init__(self, wire, share, seed=0):
        self.wire, self.share, self.chance = wire, share, random.Random(seed)

    def spoil(self, data):
        if self.chance.random() >= self.share:
            return data
        at, noise = self.chance.randrange(len(data)), self.chance.randbytes(20)
        return self.chance.choice(
            [
                data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :],
                data[:at] + data[at + 1 :],
                data[:at] + noise + data[at:],
                data[:at],
                data + data,
                b"",
            ]
        )

    def send(self, data):
        self.wire.send(self.spoil(data))

    def listen(self):
        return map(self.spoil, self.wire.listen())


class Echo:
    name = "a loop of wire"
    sent = b""

    def send(self, data):
        self.sent += data

    def listen(self):
        data, self.sent = self.sent, b""
        yield data


@pytest.fixture
def device():
    with woodlot.connect("sim") as device:
        yield device


def test_a_frame_is_slip_around_the_standard_crc():
    # CBF43926 is CRC-32's published check value.
    assert frame(b"123456789") == b"\xc0123456789\x26\x39\xf4\xcb\xc0"
    assert frame(b"\xc0\xdb\xdc").startswith(b"\xc0\xdb\xdc\xdb\xdd\xdc")


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd\0a"), min_size=1).map(bytes)),
    st.binary(),
    st.integers(1, 9),
)
def test_messages_survive_noise_between_them_and_any_cut_into_pieces(messages, noise, size):
    line, deframer = b"".join(noise + frame(message) for message in messages), Deframer()
    pieces = (line[at : at + size] for at in range(0, len(line), size))
    assert [message for piece in pieces for message in deframer.feed(piece)] == messages


def test_every_status_has_words():
    for status in {*FlashStatus, *Status} - {0}:
        assert "status" not in explain(status)


def test_an_echo_is_not_a_reply():
    with pytest.raises(woodlot.DeviceError, match="a loop of wire does not answer"):
        Link(Echo()).ask(Command.VERIFY)


def test_a_device_that_has_answered_before_is_waited_for_longer(device, monkeypatch):
    device.identify()
    listen, silences = device.link.wire.listen, iter([[]] * 5 * ATTEMPTS)
    monkeypatch.setattr(device.link.wire, "listen", lambda: next(silences, listen()))
    assert device.identify().model_room


@pytest.mark.parametrize("seed", range(2))
def test_updates_and_answers_are_exact_over_a_bad_line(device, seed):
    forest, image = model(seed, trees=60, depth=7, inputs=300)
    client = LinkedDevice(BadWire(device.link.wire, 0.2, seed))
    client.load(image)
    assert_runs(client, forest, samples=40)
    assert client.read_image() == image
    assert client.link.repeats


def test_the_device_passes_over_what_is_not_a_request(device):
    for junk in (b"\xdb", frame(b""), frame(b"ab"), frame(bytes(REQUEST_BYTES)), b"\xc0" * 9):
        device.board.send(junk)
        assert device.identify().model_room
    assert not device.link.repeats
    with pytest.raises(Refusal, match="does not know that request"):
        device.link.ask(99)


@pytest.mark.parametrize("inputs", [3, 855, 2050, 4096])
def test_batches_keep_a_line_that_does_not_wait_busy_and_lose_nothing(device, inputs):
    forest, image = model(1, inputs=inputs)
    codes, byte_cycles = random_codes(0, max(3, 5000 // inputs), inputs), 100
    device.load(image)
    device.board.time_bytes(byte_cycles)
    start = device.board.cycles
    answers = infer(device.link, image, codes, Schedule.BEST_FIRST, Mode(0))
    np.testing.assert_array_equal(answers.labels, plain_scores(forest, codes).argmax(axis=1))
    assert not device.link.repeats
    assert codes.nbytes * byte_cycles > 0.8 * (device.board.cycles - start)

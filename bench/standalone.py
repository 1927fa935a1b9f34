"""Check a board on its own: accuracy on streams, silence at rest, and the SoC at its pins.

python bench/standalone.py [--real-time]
"""

import argparse
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

import woodlot
from woodlot import echoes
from woodlot.demo import streams
from woodlot.demo.echo_recogniser import TESTERS, score_on_unseen_people, train_on_echoes
from woodlot.features.ultrasound import process
from woodlot.learn.folds import every_third_person, take
from woodlot.stream import Frame, Gesture, Listening, Watch, recognise, with_listening
from woodlot.stream.scoring import Score, Stream, score
from woodlot.stream.unattended import board_holding, is_as_golden, look_on
from woodlot_hw.format.stream import COUNTS_PER_G, MAX_RATE
from woodlot_hw.format.ultrasound import HOP, PULSES

REST_MINUTES = 10


def in_words(total: Score) -> str:
    return (
        f"{total.right / total.done:.2%} of {total.done}; "
        f"{total.missed} missed, {total.surplus} surplus"
    )


def unattended(image: Any, frames: Any, play: str, signal: Any, *, real_time: bool = False) -> str:
    """Boot from flash with nothing on the UART, and compare all that is shown with golden."""
    with closing(board_holding(image)) as board:
        if real_time:
            board.sensors.keep_real_time()
        getattr(board.sensors, play)(signal)
        shown, cycles = list(look_on(board)), board.cycles
    same = is_as_golden(shown, image, frames)
    return (
        f"{len(shown)} shown in {cycles:,} cycles, {'as' if same else 'NOT AS'} golden; label at "
        f"most {max(each.delay for each in shown):,} cycles after the last sample"
    )


def watched(image: Any, frames: Any, play: str, signal: Any) -> str:
    """Compare every frame and every vote with golden."""
    with woodlot.connect("sim") as device:
        getattr(device.board.sensors, play)(signal)
        device.load(image)
        events = list(Watch(device, frames=True).events())
    got = [each.readings for each in events if isinstance(each, Frame)]
    gestures = [each for each in events if isinstance(each, Gesture)]
    same = got == frames.tolist() and gestures == recognise(image, frames)
    return (
        f"{len(got)} frames and {len(gestures)} gestures' votes {'as' if same else 'NOT AS'} golden"
    )


def accelerometer(real_time: bool) -> dict[str, str]:
    X, y, people = streams.watch_recordings()
    unseen, listening = every_third_person(people), Listening.accelerometer(streams.WATCH_RATE)

    def stream_of(person: int, most: int | None = None) -> Stream:
        order = np.random.default_rng(person).permutation(np.flatnonzero(people == person))[:most]
        return streams.with_rests([X[n] for n in order], y[order].tolist(), seed=person)

    def on_streams(image: Any) -> str:
        return in_words(score(image, tests))

    tests = [stream_of(person) for person in np.unique(people[unseen])]
    precut = woodlot.GestureForest().fit(take(X, ~unseen), y[~unseen])
    takes = streams.recorded(listening, map(stream_of, np.unique(people[~unseen])))
    image = with_listening(woodlot.compile(woodlot.GestureForest().fit(*takes)), listening)
    poses = np.tile([0, 0, COUNTS_PER_G], (round(REST_MINUTES * 60 * streams.WATCH_RATE), 1))
    rest = streams.resting(poses, np.random.default_rng(0))
    twenty = stream_of(people[unseen][0], 20).frames
    lines = {
        "cut beforehand": f"{precut.score(take(X, unseen), y[unseen]):.2%} of {unseen.sum()}",
        "stream": on_streams(image),
        "stream, trained on precut": on_streams(with_listening(woodlot.compile(precut), listening)),
        "rest": f"{len(recognise(image, rest))} events in {REST_MINUTES} minutes",
        "unattended": unattended(image, twenty, "play_accelerations", twenty),
        "watched": watched(image, twenty, "play_accelerations", twenty),
    }
    if real_time:
        fastest = with_listening(image, replace(listening, rate=MAX_RATE))
        one = stream_of(people[unseen][0], 1).frames
        lines["real time, 400 Hz"] = unattended(
            fastest, one, "play_accelerations", one, real_time=True
        )
    return lines


def ultrasound(real_time: bool) -> dict[str, str]:
    image, person = train_on_echoes(), echoes.Person.random(TESTERS[0])
    rest = [process(echoes.rest(person, 60, minute)).features for minute in range(REST_MINUTES)]
    samples, stream = streams.simulated_echoes(TESTERS[0], echoes.GESTURES, seed=1)
    lines = {
        "simulated people": in_words(score_on_unseen_people(image)),
        "rest": f"{len(recognise(image, np.concatenate(rest)))} events in {REST_MINUTES} minutes",
        "unattended": unattended(image, stream.frames, "play_echoes", samples),
        "watched": watched(image, stream.frames, "play_echoes", samples),
    }
    if real_time:
        span = recognise(image, stream.frames)[0].frames
        end = span.stop + Listening.ultrasound().pause
        one = samples[span.start * HOP : end * HOP + PULSES]
        lines["real time"] = unattended(
            image, process(one).features, "play_echoes", one, real_time=True
        )
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--real-time", action="store_true", help="add a gesture on each sensor at its true pace"
    )
    arguments, agrees = parser.parse_args(), True
    for check in (accelerometer, ultrasound):
        for name, text in check(arguments.real_time).items():
            print(f"{check.__name__}, {name}: {text}", flush=True)
            agrees &= "NOT AS" not in text
    return not agrees


if __name__ == "__main__":
    raise SystemExit(main())

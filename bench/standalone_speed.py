"""Time a listening board's firmware in cycles, and its golden models against the clock.

python bench/standalone_speed.py
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import woodlot
from woodlot import echoes
from woodlot.features.ultrasound import process
from woodlot.features.ultrasound.units import PULSE_RATE
from woodlot.stream import Listening, Sensor, Watch, recognise, with_listening

#: The channels, and the frames of a gesture: nearly as many as the board remembers.
SHAPES = ((3, 750), (45, 45), (96, 22))
FRAMES_A_SECOND, CLASSES = 50, 4
RNG = np.random.default_rng(0)


def times_real_time(seconds: float, work: Callable[[], Any]) -> str:
    """The best of three runs, in processor time."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{seconds / min(times):,.0f} times real time"


def cycles_to_take(device: Any, watch: Watch, frames: Any) -> int:
    start = device.board.cycles
    watch.send(frames)
    return device.board.cycles - start


def listener(device: Any, channels: int, length: int) -> None:
    classes = np.arange(10 * CLASSES) % CLASSES
    X = RNG.normal(200 * classes[:, None, None], 300, (len(classes), length, channels)).round()
    image = woodlot.compile(woodlot.GestureForest(20).fit(X, classes))
    listening = Listening.other(Sensor.LINK, channels, 10 * channels, settle=1)
    listening = replace(listening, longest=length + 1)
    image, rest = with_listening(image, listening), RNG.integers(-1, 2, (21, channels))

    device.load(image)
    with Watch(device) as watch:
        watch.send(rest)
        one, many = (cycles_to_take(device, watch, rest[:count]) for count in (1, 21))
        watch.send(np.concatenate([X[0], rest[:1]]))
        averaging = cycles_to_take(device, watch, rest[:1]) - one
    print(f"{channels} channels, simulated SoC: {(many - one) // 20:,} cycles a frame; ", end="")
    print(f"{averaging:,} to average {length} frames")

    frames = np.concatenate([part for gesture in X for part in (rest, gesture)]).astype(np.int16)
    hour = np.resize(frames, (3600 * FRAMES_A_SECOND, channels))
    pace = times_real_time(3600, lambda: recognise(image, hour))
    print(f"{channels} channels, golden model: {pace}, on an hour at {FRAMES_A_SECOND} Hz")


def ultrasound() -> None:
    def perform() -> Any:
        return echoes.stream(echoes.Person.random(0), echoes.GESTURES * 8, seed=0, rest=0.4)[0]

    samples = perform()
    seconds = len(samples) / PULSE_RATE
    print(f"echo simulator: {times_real_time(seconds, perform)}")
    print(f"ultrasonic golden model: {times_real_time(seconds, lambda: process(samples))}")


def main() -> None:
    with woodlot.connect("sim") as device:
        for shape in SHAPES:
            listener(device, *shape)
    ultrasound()


if __name__ == "__main__":
    main()

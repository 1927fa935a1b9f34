"""Simulated people, and where the points of their hands go during each gesture.

A gesture is all that the sensor sees of it: the hand comes in from outside the beam, makes its
stroke and leaves.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ..errors import DataError
from ..features.ultrasound.units import PULSE_RATE

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class _Stroke:
    """A posture before and after: the hand's place from home, and what its fingers do."""

    seconds: float
    place: tuple[tuple[float, float, float], tuple[float, float, float]] = ((0, 0, 0), (0, 0, 0))
    #: Radians that each joint of the fingers is bent towards the sensor.
    curl: tuple[float, float] = (0.15, 0.15)
    #: The (finger, joint) that the thumb's tip lies on, if it slides from one to another.
    touch: tuple[tuple[int, int], tuple[int, int]] | None = None
    #: It begins and ends outside the beam by itself.
    passes: bool = False


_STROKES = {
    "left_to_right": _Stroke(1.0, place=((-0.24, 0, 0), (0.24, 0, 0)), passes=True),
    "right_to_left": _Stroke(1.0, place=((0.24, 0, 0), (-0.24, 0, 0)), passes=True),
    "towards": _Stroke(0.5, place=((0, 0, 0.045), (0, 0, -0.045))),
    "away": _Stroke(0.5, place=((0, 0, -0.045), (0, 0, 0.045))),
    "slide_along": _Stroke(0.4, curl=(0.55, 0.45), touch=((1, 0), (1, 2))),
    "slide_across": _Stroke(0.4, curl=(0.55, 0.55), touch=((1, 2), (4, 2))),
    "spread": _Stroke(0.45, curl=(0.7, 0.05)),
    "close": _Stroke(0.45, curl=(0.05, 0.7)),
}
GESTURES = tuple(_STROKES)

# A right hand, palm down and pointing away, from the middle of its knuckles.
_PALM = np.array([(x, y, 0.0) for x in (-0.028, 0, 0.028) for y in (-0.06, -0.02)])
_FOREARM = np.array([(0.005, -0.11, 0.005), (0.01, -0.16, 0.01), (0.02, -0.21, 0.015)])
_RIGID = np.concatenate([_PALM, _FOREARM])
#: From thumb to little finger: where each begins, its heading, and the length of its three bones.
_ROOTS = np.array([(-0.04, -0.055, 0), *((x, 0, 0) for x in (-0.03, -0.01, 0.01, 0.03))])
_HEADINGS = np.array([-0.7, -0.1, 0.0, 0.1, 0.25])
_BONES = np.outer([0.85, 1, 1.1, 1, 0.8], [0.04, 0.025, 0.02])
#: The mean strength of each point's echo. A palm is flat and wide; a finger is neither.
_STRENGTHS = np.repeat([45.0, 35.0, 16.0], [len(_PALM), len(_FOREARM), _BONES.size])

#: Where the hand waits, from home, and the seconds that it takes from there.
_OUTSIDE, _REACH_SECONDS = np.array([0.03, -0.27, 0.0]), 0.45
#: The share of the reach and of the withdrawal during which the stroke is also under way.
_OVERLAP = 0.15
_TREMOR_METRES = 0.0002


@dataclass(frozen=True)
class Person:
    """A simulated person. Sizes, speeds and extents are multiples of the usual."""

    size: float
    speed: float
    extent: float
    #: Where the knuckles are held, and the hand's roll, pitch and yaw there.
    home: Floats
    attitude: Floats
    left_handed: bool
    #: For each point of the hand, how it lies from the usual and how it reflects.
    build: Floats
    strengths: NDArray[np.complex128]
    #: The seed of the room in which this person sits.
    room: int

    @classmethod
    def random(cls, seed: int) -> Self:
        """The person that ``seed`` stands for."""
        rng = np.random.default_rng([seed, 0])
        points, size = len(_STRENGTHS), rng.uniform(0.85, 1.15)
        glint = rng.lognormal(0, 0.35, points) * np.exp(2j * np.pi * rng.random(points))
        return cls(
            size=size,
            speed=rng.uniform(0.75, 1.35),
            extent=rng.uniform(0.75, 1.2),
            home=rng.uniform([-0.02, -0.025, 0.125], [0.02, 0.015, 0.17]),
            attitude=rng.normal(0, 0.15, 3),
            left_handed=rng.random() < 0.1,
            build=rng.normal(0, 0.003, (points, 3)),
            strengths=_STRENGTHS * glint * size**2 * rng.uniform(0.7, 1.3),
            room=int(rng.integers(1 << 32)),
        )


def hand_paths(person: Person, gesture: str, rng: np.random.Generator) -> Floats:
    """One performance, never twice the same: (pulses, points, 3)."""
    if gesture not in _STROKES:
        raise DataError(f"there is no simulated gesture {gesture!r}: try {', '.join(GESTURES)}")
    stroke = _STROKES[gesture]
    reach, length, withdrawal = (
        seconds / person.speed * rng.lognormal(0, 0.12)
        for seconds in (_REACH_SECONDS, stroke.seconds, _REACH_SECONDS)
    )
    begins = 0 if stroke.passes else reach * (1 - _OVERLAP)
    leaves = begins + length - withdrawal * _OVERLAP
    time = np.arange(0, length if stroke.passes else leaves + withdrawal, 1 / PULSE_RATE)
    progress = _minimum_jerk((time - begins) / length)[:, None]
    extent = person.extent * rng.lognormal(0, 0.1)

    def during(ends: object, scale: float = extent) -> Floats:
        before, after = np.asarray(ends, float)
        return (before + after) / 2 + (after - before) * scale * (progress - 0.5)

    side = np.array([-1 if person.left_handed else 1, 1, 1])
    tilt = _rotation(person.attitude / 2 + rng.normal(0, 0.06, 3))
    place = person.home + rng.normal(0, 0.008, 3)
    place = place + during(stroke.place, max(extent, 1) if stroke.passes else extent) @ tilt.T
    if not stroke.passes:
        for away in (1 - _minimum_jerk(time / reach), _minimum_jerk((time - leaves) / withdrawal)):
            place += away[:, None] * (side * _OUTSIDE + rng.normal(0, [0.03, 0.01, 0.015]))
    # No hand is steady: it drifts through a stroke, and trembles at 8 to 12 Hz.
    place += (progress - 0.5) * rng.normal(0, 0.006, 3)
    phases = np.outer(time, rng.uniform(8, 12, 3)) + rng.random(3)
    place += _TREMOR_METRES * np.sin(2 * np.pi * phases)

    curl = during(stroke.curl) + rng.normal(0, 0.06, len(_ROOTS))
    fingers = _fingers(curl)
    if stroke.touch:
        start, end = (fingers[:, finger, joint] for finger, joint in stroke.touch)
        tip = start + (end - start) * progress * min(extent, 1)
        shares = (_BONES[0].cumsum() / _BONES[0].sum())[:, None]
        fingers[:, 0] = _ROOTS[0] + shares * (tip - _ROOTS[0])[:, None]
    rigid = np.broadcast_to(_RIGID, (len(time), *_RIGID.shape))
    points = np.concatenate([rigid, fingers.reshape(len(time), -1, 3)], axis=1) + person.build
    turn = _rotation(person.attitude + rng.normal(0, 0.07, 3))
    return points @ (turn * side * person.size).T + place[:, None]


def _minimum_jerk(share: Floats) -> Floats:
    """How far along a reach is. People move so as to keep the change of acceleration least."""
    t = share.clip(0, 1)
    return t**3 * (10 - 15 * t + 6 * t**2)


def _fingers(curl: Floats) -> Floats:
    """The ends of the bones, (pulses, fingers, 3 bones, 3), for a curl of (pulses, fingers)."""
    bend = curl[..., None] * [1, 2, 3]
    along, down = ((_BONES * part).cumsum(axis=-1) for part in (np.cos(bend), np.sin(bend)))
    heading = _HEADINGS[:, None]
    ends = np.stack([along * np.sin(heading), along * np.cos(heading), -down], axis=-1)
    return ends + _ROOTS[:, None]


def _rotation(angles: Floats) -> Floats:
    return Rotation.from_euler("yxz", angles).as_matrix()

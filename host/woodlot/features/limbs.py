"""Turn a skeleton's joints into nine directions that ignore its place, size and heading.

Eight are the arms' and legs' bones in the body's own frame. The ninth is the camera's vertical (y)
in that frame, which is the lean of the torso.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format.methods import LIMB_RADIUS, LIMBS
from woodlot_hw.format.nodes import MISSING

from ..errors import DataError
from .rows import Conventions, as_floats

Floats = NDArray[np.float64]

_KINECT = (((4, 5, 6), (8, 9, 10)), ((12, 13, 14), (16, 17, 18)))
_MEDIAPIPE = (((11, 13, 15), (12, 14, 16)), ((23, 25, 27), (24, 26, 28)))
#: By joint count: arms then legs, left then right, each from the torso outwards.
_SKELETONS = {20: _KINECT, 25: _KINECT, 33: _MEDIAPIPE}
_PARTS = (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
_KNOWN_SKELETONS = "x, y, z of 20 or 25 joints (Kinect) or of 33 (MediaPipe)"
#: Shorter than this share of the torso, a bone has no direction.
_NO_LENGTH = 1e-6
#: The greatest latitude and longitude, with room for having been rounded to one decimal.
_GREATEST_ANGLES = np.array([np.pi / 2, 2 * np.pi]) + 0.05


def flattened(X: Any) -> Any:
    """(poses, joints, 3) positions as a table. Anything else stays as it is."""
    if hasattr(X, "columns") or hasattr(X, "tocsr"):
        return X
    try:
        joints = np.asarray(X)
    except ValueError as error:
        raise DataError("the poses do not all have the same number of joints") from error
    if joints.ndim != 3:
        return X
    _, count, axes = joints.shape
    if axes != 3 or count not in _SKELETONS:
        raise DataError(f"a pose has {count} joints of {axes} values: give {_KNOWN_SKELETONS}")
    return joints.reshape(len(joints), 3 * count)


def directions(rows: Floats) -> Floats:
    """(poses, 9, 3) unit vectors, NaN where a limb is unknown.

    A row is x, y, z of each joint; or, if it has at most 18 values, limbs that are described
    already, each by its latitude and longitude in radians.
    """
    if np.isinf(rows).any():
        raise DataError(f"pose {np.isinf(rows).any(axis=1).argmax()} has an infinite value")
    width = rows.shape[1]
    if width <= 2 * LIMBS:
        return _from_angles(np.pad(rows, ((0, 0), (0, 2 * LIMBS - width))))
    if width % 3 or width // 3 not in _SKELETONS:
        raise DataError(
            f"a pose has {width} values, which is no skeleton that woodlot knows: give"
            f" {_KNOWN_SKELETONS}, or the angles of up to 9 limbs"
        )
    return _from_joints(rows.reshape(len(rows), width // 3, 3)[:, np.array(_SKELETONS[width // 3])])


def fault_in_angles(rows: Floats) -> str | None:
    """Why rows that ``directions`` takes for angles cannot be any, if that is so."""
    width = rows.shape[1]
    if width > 2 * LIMBS:
        return None
    if width % 2:
        return (
            f"a pose has {width} values, which cannot be pairs of latitude and longitude: give"
            f" two angles for each of up to 9 limbs, or {_KNOWN_SKELETONS}"
        )
    beyond = np.argwhere(np.abs(rows) > np.resize(_GREATEST_ANGLES, width))
    if not len(beyond):
        return None
    pose, column = beyond[0]
    angle = ("latitude (-pi/2 to pi/2)", "longitude (-2 pi to 2 pi)")[column % 2]
    return (
        f"value {column} of pose {pose} is {rows[pose, column]:g}, which is no {angle}: a row of"
        f" {width} values is read as angles in radians, so convert any degrees"
    )


def check_joint_order(names: Sequence[str]) -> None:
    """Refuse a skeleton's columns if their names show that they are not in its order."""
    skeleton = _SKELETONS.get(len(names) // 3)
    if skeleton is None or len(names) % 3:
        return
    advice = (
        "columns are read by position, as x, y, z of each joint in the order of "
        f"{'MediaPipe' if skeleton is _MEDIAPIPE else 'Kinect'}"
    )
    axes = [re.findall(r"(?<![a-z])[xyz](?![a-z])|(?<![A-Z])[XYZ]$", name) for name in names]
    if all(len(axis) == 1 for axis in axes) and axes != axes[:3] * (len(names) // 3):
        raise DataError(f"the columns begin {', '.join(names[:4])}, but {advice}")
    numbers = [list(map(int, re.findall(r"\d+", name))) for name in names]
    if all(numbers) and numbers != sorted(numbers) and list(names) == sorted(names):
        raise DataError(f"the columns are sorted as text, which puts 10 before 2, but {advice}")
    parts = np.repeat(_PARTS, 2, axis=0).ravel()
    if all(part in " ".join(names).lower() for part in parts):
        for part, joint in zip(parts, np.ravel(skeleton).tolist(), strict=True):
            if part not in names[3 * joint].lower():
                found = names[3 * joint]
                raise DataError(f"joint {joint} is {found!r}, which is no {part}: {advice}")


def to_codes(limbs: Floats) -> NDArray[np.uint16]:
    """The (poses, 27) codes of directions."""
    codes = np.nan_to_num(np.rint(limbs * LIMB_RADIUS) + LIMB_RADIUS, nan=MISSING)
    return codes.astype(np.uint16).reshape(len(limbs), 3 * LIMBS)


@dataclass(frozen=True)
class Limbs:
    """The input stage of a model of poses with ``width`` values each."""

    width: int

    def encode(self, X: Any, names: Sequence[str] | None = None) -> NDArray[np.uint16]:
        """The codes of an array or a data frame of poses."""
        rows = as_floats(flattened(X), Conventions(), width=self.width, names=names, single=False)
        rows = rows.astype(np.float64)
        limbs = directions(rows)
        if fault := fault_in_angles(rows):
            raise DataError(fault)
        return to_codes(limbs)


def _from_angles(rows: Floats) -> Floats:
    up, around = rows[:, 0::2], rows[:, 1::2]
    limbs = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], 2)
    limbs[np.isnan(around)] = np.nan
    if (unknown := np.isnan(limbs).all(axis=(1, 2))).any():
        raise DataError(f"every angle of pose {unknown.argmax()} is missing")
    return limbs


def _from_joints(joints: Floats) -> Floats:
    """``joints`` is (poses, arm or leg, side, joint, 3)."""
    # Trackers report a joint that they have lost as three zeros.
    lost = np.isnan(joints).any(axis=-1) | (joints == 0).all(axis=-1)
    joints = np.where(lost[..., np.newaxis], np.nan, joints)
    # Any three of the torso's four corners give both of its axes.
    corners = joints[:, :, :, 0]
    upward = np.nansum(corners[:, 0] - corners[:, 1], axis=1)
    leftward = np.nansum(corners[:, :, 0] - corners[:, :, 1], axis=1)
    least = _NO_LENGTH * np.linalg.norm(upward, axis=1, keepdims=True)
    up = _unit(upward, 0)
    forward = _unit(np.cross(leftward, up), least)
    if (unknown := np.isnan(forward).any(axis=1)).any():
        raise DataError(
            f"pose {unknown.argmax()} has no torso: three of the shoulders and hips must be known"
            " (not NaN or 0, 0, 0) and not in one line"
        )
    frame = np.stack([np.cross(up, forward), up, forward], axis=2)
    bones = _unit(np.diff(joints, axis=3).reshape(len(joints), LIMBS - 1, 3), least[:, np.newaxis])
    return np.concatenate([bones @ frame, frame[:, 1:2]], axis=1)


def _unit(vectors: Floats, least: Any) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > least, lengths, np.nan)

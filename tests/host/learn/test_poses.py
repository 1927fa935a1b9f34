import re

import numpy as np
import pandas as pd
import pytest
from poses import skeletons
from scipy.spatial.transform import Rotation
from sklearn.metrics.pairwise import haversine_distances
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import woodlot
from woodlot import PoseSVM
from woodlot.features.limbs import directions
from woodlot.learn.geodesic import least_eigenvalue, squared_distances

X, Y = skeletons(120)


def limbs(joints):
    return directions(joints.reshape(len(joints), -1))


def great_circles(one, other):
    one, other = (angles.reshape(len(angles), -1, 2).swapaxes(0, 1) for angles in (one, other))
    return sum(haversine_distances(a, b) ** 2 for a, b in zip(one, other, strict=True))


@pytest.mark.filterwarnings("ignore:these are not poses")
def test_it_passes_scikit_learns_checks():
    check_estimator(PoseSVM(), on_skip=None)


@pytest.mark.parametrize("joints", [20, 25, 33])
def test_directions_ignore_place_size_and_heading_but_not_lean(joints):
    poses, _ = skeletons(10, joints=joints)
    turn, lean = (Rotation.from_euler(axis, 1.0).as_matrix() for axis in "yx")
    np.testing.assert_allclose(limbs(37 * poses @ turn + [5, -2, 9]), limbs(poses), atol=1e-9)
    moved = ~np.isclose(limbs(poses @ lean), limbs(poses)).all(axis=(0, 2))
    assert moved.tolist() == [False] * 8 + [True]


@pytest.mark.parametrize(
    ("joints", "places"),
    [
        (20, [4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18]),
        (33, [11, 13, 15, 12, 14, 16, 23, 25, 27, 24, 26, 28]),
    ],
)
def test_a_standing_body_with_its_arms_out_has_the_expected_limbs(joints, places):
    arms = [(side * x, 5, 1) for side in (1, -1) for x in (1, 2, 3)]
    legs = [(side, y, 1) for side in (1, -1) for y in (3, 2, 1)]
    pose = np.zeros((1, joints, 3))
    pose[0, places] = arms + legs
    expected = [(1, 0, 0)] * 2 + [(-1, 0, 0)] * 2 + [(0, -1, 0)] * 4 + [(0, 1, 0)]
    np.testing.assert_allclose(limbs(pose)[0], expected)


def test_the_distance_is_the_sum_of_squared_great_circles():
    angles = np.random.default_rng(0).uniform(-1.5, 1.5, (12, 18))
    found = squared_distances(directions(angles), directions(angles))
    np.testing.assert_allclose(found, great_circles(angles, angles), atol=1e-9)


def test_opposite_limbs_are_half_a_turn_apart_and_a_missing_one_counts_as_the_mean():
    pose = limbs(X[:1])
    gap = np.where(np.arange(9)[:, None] == 3, np.nan, pose)
    found = squared_distances(np.vstack([pose, gap]), np.vstack([pose, -pose]))
    np.testing.assert_allclose(found, [[0, 9 * np.pi**2]] * 2, atol=1e-6)


@pytest.mark.parametrize(("poses", "spread"), [(2, 1), (400, 1), (400, 0.05), (400, 0)])
def test_the_least_eigenvalue_is_lapacks(poses, spread):
    angles = np.random.default_rng(0).normal(0, spread, (poses, 6))
    gram = np.exp(-great_circles(angles, angles) / 8)
    assert least_eigenvalue(gram) == pytest.approx(np.linalg.eigvalsh(gram)[0], abs=1e-3)


def test_each_link_of_the_chain_is_an_svm_against_the_classes_that_follow():
    labels = np.arange(90) % 3
    angles = np.random.default_rng(0).normal(labels[:, None] * [0.3, 0.2, 0, 0.5], 0.2)
    model = PoseSVM(C=1, sigma=0.5).fit(angles, labels)
    gram, left = np.exp(-2 * great_circles(angles, angles)), np.ones(90, bool)
    for label, values in zip(model.order_, model.chain_values(angles).T, strict=False):
        machine = SVC(kernel="precomputed").fit(gram[np.ix_(left, left)], labels[left] == label)
        np.testing.assert_allclose(values, machine.decision_function(gram[:, left]), atol=0.03)
        left &= labels != label


def test_the_most_distinct_class_goes_first():
    labels = np.arange(60) % 3
    angles = np.random.default_rng(0).normal(np.outer([0, 1.2, 0.1], [1, 0])[labels], 0.1)
    assert PoseSVM().fit(angles, labels).order_[0] == 1


def test_an_indefinite_gram_matrix_is_reported_and_shifted():
    ring = np.column_stack([np.zeros(60), np.linspace(-np.pi, np.pi, 60, endpoint=False)])
    labels = ring[:, 1] >= 0
    shifted, kept = (
        PoseSVM(sigma=3, indefinite=how).fit(ring, labels) for how in ("shift", "keep")
    )
    least = np.linalg.eigvalsh(np.exp(-great_circles(ring, ring) / 18))[0]
    assert shifted.least_eigenvalue_ == pytest.approx(least, rel=0.05)
    assert least < -1
    assert len(shifted.support_vectors_) > len(kept.support_vectors_)
    assert shifted.score(ring, labels) > 0.95


@pytest.mark.parametrize("lost", [np.nan, 0])
def test_a_missing_joint_costs_only_its_own_limbs(lost):
    gaps = X.copy()
    gaps[::2, 6], gaps[1::4, 12] = lost, lost
    unknown = np.isnan(limbs(gaps)).any(axis=2)
    assert [np.flatnonzero(row).tolist() for row in unknown[:4]] == [[1], [4], [1], []]
    assert PoseSVM().fit(X, Y).score(gaps, Y) > 0.9
    assert PoseSVM().fit(gaps, Y).score(X, Y) > 0.9


def test_a_pose_without_a_torso_and_an_unknown_skeleton_are_refused():
    gaps = X.copy()
    gaps[7, [4, 8]] = np.nan
    with pytest.raises(woodlot.DataError, match="pose 7 has no torso"):
        PoseSVM().fit(X, Y).predict(gaps)
    with pytest.raises(woodlot.DataError, match="51 values"):
        PoseSVM().fit(X[:, :17].reshape(len(X), -1), Y)


@pytest.mark.parametrize(("joints", "axes"), [(6, 3), (17, 3), (33, 4), (33, 2)])
def test_the_joints_of_an_unknown_skeleton_are_never_taken_for_angles(joints, axes):
    with pytest.raises(woodlot.DataError, match=f"{joints} joints of {axes} values"):
        PoseSVM().fit(np.ones((len(Y), joints, axes)), Y)


@pytest.mark.parametrize("sigma", [0.05, 1000])
def test_a_width_that_a_device_cannot_follow_is_refused_with_widths_that_it_can(sigma):
    with pytest.raises(woodlot.ModelError, match="sigma") as refusal:
        woodlot.compile(PoseSVM(sigma=sigma).fit(X, Y))
    for allowed in re.search(r"from ([\d.]+) to ([\d.]+)", str(refusal.value)).groups():
        model = PoseSVM(sigma=float(allowed)).fit(X, Y)
        with woodlot.connect("golden") as device:
            device.load(woodlot.compile(model))
            assert (device.predict(X) == model.predict(X)).all()


ANGLES = np.random.default_rng(0).uniform(
    [-np.pi / 2, -np.pi] * 2, [np.pi / 2, np.pi] * 2, (120, 4)
)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (np.degrees(ANGLES), "no latitude .* degrees"),
        (ANGLES * [1, 1, 1, 60], "value 3 of pose .* no longitude"),
        (ANGLES[:, ::-1], "no latitude"),
        (ANGLES[:, :3], "cannot be pairs"),
    ],
)
def test_what_cannot_be_angles_is_fitted_with_a_warning_and_never_compiled(rows, cause):
    with pytest.warns(UserWarning, match=cause):
        model = PoseSVM().fit(rows, Y)
    with pytest.raises(woodlot.ModelError, match=cause):
        woodlot.compile(model)


def test_a_model_of_radians_takes_rounded_and_missing_angles_but_not_degrees():
    model, device = PoseSVM().fit(ANGLES, Y), woodlot.connect("golden")
    device.load(woodlot.compile(model))
    for predictor in (model, device):
        assert len(predictor.predict([[1.6, 6.3, np.nan, np.nan]])) == 1
        with pytest.raises(woodlot.DataError, match="convert any degrees"):
            predictor.predict(np.degrees(ANGLES))


KINECT = [
    "HipCenter", "Spine", "ShoulderCenter", "Head",
    *(part + side for side in ("Left", "Right") for part in ("Shoulder", "Elbow", "Wrist", "Hand")),
    *(part + side for side in ("Left", "Right") for part in ("Hip", "Knee", "Ankle", "Foot")),
]  # fmt: skip


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{name}_{axis}", "joint 4 is 'FootLeft_x', which is no shoulder"),
        ("{axis}{number}", "begin x0, x1, x10"),
        ("joint{number}.{axis}", "sorted as text"),
    ],
)
def test_named_joints_are_taken_in_the_trackers_order_and_refused_in_the_alphabets(pattern, cause):
    names = [
        pattern.format(name=name, number=number, axis=axis)
        for number, name in enumerate(KINECT)
        for axis in "xyz"
    ]
    frame = pd.DataFrame(X.reshape(len(X), -1), columns=names)
    assert PoseSVM().fit(frame, Y).score(frame, Y) > 0.9
    with pytest.raises(woodlot.DataError, match=cause):
        PoseSVM().fit(frame[sorted(names)], Y)

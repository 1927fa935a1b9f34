import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_digits, make_classification
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

import woodlot
from woodlot import DeepForestClassifier
from woodlot.features.levels import Appendix
from woodlot.learn.deep import trees
from woodlot.learn.deep.scanning import important_in_the_middle, place_windows

X, Y = (part[:500] for part in load_digits(return_X_y=True))
SMALL = {"n_estimators": 3, "cv": 3, "scan_estimators": 2, "random_state": 0}
ORIGINAL = {"reorder": False, "differences": False, "logistic": False, "weighted": False}


def test_it_passes_scikit_learns_checks():
    check_estimator(DeepForestClassifier(4, cv=2, max_layers=2, random_state=0), on_skip=None)


def assert_the_device_agrees(model, rows):
    with woodlot.connect("golden") as device:
        device.load(woodlot.compile(model))
        assert np.array_equal(device.predict_proba(rows), model.predict_proba(rows))
        assert np.array_equal(device.predict(rows), model.predict(rows))


@pytest.mark.parametrize("settings", [{}, ORIGINAL, {"windows": [4]}], ids=str)
def test_a_device_gives_the_very_same_probabilities_after_several_layers(settings):
    rows, labels = make_classification(1500, 8, n_informative=5, n_classes=4, random_state=0)
    model = DeepForestClassifier(**SMALL, **settings, min_layers=3, max_layers=3)
    assert_the_device_agrees(model.fit(rows[:300], labels[:300]), rows)


def test_a_regression_too_steep_for_sixteen_bits_still_runs():
    labels = np.arange(4000) % 2
    model = DeepForestClassifier(**SMALL).fit(labels[:, None], labels)
    assert model.layers_[0].regression.weights.max() == 2**15 - 1
    assert model.score(labels[:, None], labels) == 1
    assert_the_device_agrees(model, [[0], [1]])


def test_images_need_not_be_flattened():
    images = load_digits().images[:500]
    model = DeepForestClassifier(**SMALL, input_shape=(8, 8), max_layers=1)
    flat = model.fit(X, Y).predict_proba(X)
    assert np.array_equal(model.fit(images, Y).predict_proba(list(images)), flat)
    assert_the_device_agrees(model, images)
    with pytest.raises(woodlot.DataError, match=r"need input_shape=\(4, 16\)"):
        model.predict(X.reshape(-1, 4, 16))
    with pytest.raises(woodlot.DataError, match=r"need input_shape=\(8, 8\)"):
        DeepForestClassifier(**SMALL).fit(images, Y)


def test_a_split_is_as_good_as_scikit_learns():
    chance = np.random.default_rng(0)
    for _ in range(20):
        codes, labels = chance.integers(256, size=(2, 80), dtype=np.uint8)
        labels, weights = labels % 3, chance.integers(1, 4, 80, dtype=np.uint8)
        totals = np.bincount(labels, weights).astype(np.int64)
        scratch = totals * 0, np.full(256, -1), np.empty(80, np.int32), np.zeros(4, np.uint64)
        gain, _ = trees._best_cut(
            codes, np.arange(80, dtype="u4"), labels, weights, totals, *scratch
        )
        stump = DecisionTreeClassifier(max_depth=1).fit(codes[:, None], labels, weights).tree_
        assert gain == pytest.approx(stump.impurity * stump.weighted_n_node_samples @ [1, -1, -1])


def test_out_of_fold_accuracy_is_chance_on_random_labels_even_with_scanning():
    labels = np.random.default_rng(0).integers(2, size=len(X))
    model = DeepForestClassifier(**SMALL, input_shape=(8, 8), n_iter_no_change=2).fit(X, labels)
    assert model.layer_accuracies_.max() < 0.6


def test_growth_stops_after_the_best_layer_and_keeps_none_beyond_it():
    model = DeepForestClassifier(**SMALL, n_iter_no_change=2).fit(X, Y)
    assert len(model.layers_) == model.layer_accuracies_.argmax() + 1
    assert len(model.layer_accuracies_) == len(model.layers_) + 2


def test_without_the_papers_changes_a_layer_is_the_mean_of_four_forests():
    model = DeepForestClassifier(**SMALL, **ORIGINAL, windows=[16], max_layers=1).fit(X, Y)
    assert model.layers_[0].weights.tolist() == [0.25] * 4
    assert model.scans_[0].windows[0].tolist() == list(range(16))


def test_weights_are_a_softmax_of_accuracies():
    rows = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    labels = rows.prod(axis=1) > 0
    weights = DeepForestClassifier(**SMALL, max_layers=1).fit(rows, labels).layers_[0].weights
    # The forests can learn quadrants, and a line cannot.
    np.testing.assert_allclose(weights, softmax([0.95, 0.95, 0.95, 0.95, 0.5]), atol=0.02)


def test_from_the_third_layer_on_differences_are_appended():
    appendix, first, second = Appendix(True), np.array([0, 256, 128]), np.array([256, 0, 128])
    assert appendix.after(first).tolist() == [0, 255, 127]
    assert appendix.after(second).tolist() == [255, 0, 127]
    assert appendix.after(first + second).tolist() == [170] * 3


def test_windows_cover_an_image_at_the_stride():
    windows = place_windows(np.arange(16).reshape(4, 4), (2, 2), 2)
    assert windows.tolist() == [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9, 12, 13], [10, 11, 14, 15]]


def test_informative_features_move_to_the_middle_of_a_table():
    assert important_in_the_middle(np.array([5.0, 1, 4, 2, 3])).tolist() == [1, 4, 0, 2, 3]
    rows, labels = make_classification(300, 128, n_redundant=0, shuffle=False, random_state=0)
    model = DeepForestClassifier(**SMALL, max_layers=1).fit(rows, labels)
    assert set(model.order_[62:66]) & {0, 1}
    assert [scan.windows.shape[1] for scan in model.scans_] == [8, 16, 32]


def test_a_scan_learns_from_no_more_windows_than_its_cap():
    model = DeepForestClassifier(**SMALL, input_shape=(8, 8), max_windows=30, max_layers=1)
    forests = [forest for scan in model.fit(X, Y).scans_ for forest in scan.forests]
    assert max(tree.is_leaf.sum() for forest in forests for tree in forest) <= 30


def test_threads_do_not_change_the_model():
    def image(threads):
        model = DeepForestClassifier(**SMALL, min_layers=2, max_layers=2, n_jobs=threads)
        with threadpool_limits(threads):
            return woodlot.compile(model.fit(*load_digits(return_X_y=True)))

    assert image(1) == image(2)


@pytest.mark.parametrize("limit", [20_000, 70_000])
def test_max_bytes_is_kept(limit):
    model = DeepForestClassifier(**SMALL | {"n_estimators": 8}, max_bytes=limit).fit(X, Y)
    assert limit / 3 < len(bytes(woodlot.compile(model))) <= limit
    assert model.score(X, Y) > 0.9


def test_a_model_beyond_the_flash_is_refused_with_its_size():
    model = DeepForestClassifier(**SMALL, max_layers=1).fit(X, Y)
    model.layers_[0].forests[1].extend(model.layers_[0].forests[1] * 2000)
    with pytest.raises(woodlot.ModelError, match=r"takes over [\d,]{10} bytes.*max_bytes="):
        woodlot.compile(model)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"input_shape": (7, 9)}, "no sequence or image of 64"),
        ({"input_shape": (8, 8), "windows": [9]}, "sizes from 1 to 8"),
        ({"min_layers": 3, "max_layers": 2}, "exceeds max_layers"),
        ({"max_bytes": 100}, "no room for trees"),
    ],
)
def test_impossible_settings_are_named(settings, cause):
    with pytest.raises(woodlot.ModelError, match=cause):
        DeepForestClassifier(**SMALL, **settings).fit(X, Y)

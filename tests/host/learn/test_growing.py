import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from woodlot.learn.cuts import Sample
from woodlot.learn.growing import Growth, grow, table_votes


def grown(table, is_member, weight=1.0, depth=30, leaves=1000, exhaustive=False):
    sides = (np.flatnonzero(side).astype(np.uint32) for side in (is_member, ~is_member))
    growth = Growth(depth, leaves, 60, exhaustive, 0.0)
    return grow(table, Sample(*sides, weight), growth, np.random.default_rng(0))


def noisy(seed):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 65536, (4, 400), np.uint16)
    return table, table[0] / 2 + table[2] + rng.normal(0, 9000, 400) > 55_000


@pytest.mark.parametrize(("seed", "weight"), [(0, 1.0), (1, 2.7), (2, 0.6)])
def test_the_exhaustive_splitter_grows_scikit_learns_tree(seed, weight):
    table, is_member = noisy(seed)
    peer = DecisionTreeClassifier(max_depth=2, class_weight={False: 1, True: weight})
    peer.fit(table.T, is_member)
    tree = grown(table, is_member, weight, depth=2, exhaustive=True)
    fresh = noisy(9)[0]
    assert tree.thresholds[0] == int(peer.tree_.threshold[0])
    assert (table_votes(tree, fresh) == peer.predict(fresh.T)).all()


def test_an_unlimited_tree_fits_its_rows():
    table, is_member = noisy(0)
    assert (table_votes(grown(table, is_member), table) == is_member).all()


def test_no_split_has_two_leaves_that_vote_alike():
    tree = grown(*noisy(0), depth=4)
    is_leaf = tree.children[:, 0] < 0
    twigs = [pair for pair in tree.children[~is_leaf] if is_leaf[pair].all()]
    assert twigs
    assert all(tree.votes[pair].sum() == 1 for pair in twigs)


def test_leaves_are_limited():
    assert 1 < (grown(*noisy(0), leaves=6).children[:, 0] < 0).sum() <= 6


def test_the_top_two_codes_are_parted_by_the_highest_threshold():
    tree = grown(np.array([[65534, 65535]], np.uint16), np.array([False, True]))
    assert tree.thresholds[0] == 65534


def test_rows_that_cannot_be_told_apart_make_one_leaf():
    tree = grown(np.full((3, 5), 65535, np.uint16), np.arange(5) < 3)
    assert tree.votes.tolist() == [1]

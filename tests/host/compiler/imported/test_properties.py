"""Random models of every family, on random awkward rows, agree with the golden model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imported import CLASSIFIERS, FAMILIES, REGRESSORS, TAKE_NAN, assert_same, neighbours
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

COLUMNS = st.tuples(
    st.sampled_from([2, 5, 1000]),
    st.sampled_from([1e-30, 1e-6, 0.001, 1.0, 1e9]),
    st.sampled_from([0, -2, 1e4]),
)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**16),
    columns=st.lists(COLUMNS, min_size=1, max_size=4),
    classes=st.sampled_from([None, 2, 3, 7]),
    depth=st.sampled_from([1, 3, 12]),
    holes=st.sampled_from([0, 0.2]),
    scaler=st.sampled_from([None, None, StandardScaler, MinMaxScaler]),
    against_the_rest=st.booleans(),
)
def test_any_model_gives_its_librarys_answers(
    family, seed, columns, classes, depth, holes, scaler, against_the_rest
):
    rng = np.random.default_rng(seed)
    levels, scales, shifts = np.array(columns).T

    def rows(steps):
        values = (rng.integers(levels * steps, size=(80, len(columns))) / steps + shifts) * scales
        return np.where(rng.random(values.shape) < holes * (family in TAKE_NAN), np.nan, values)

    model = (CLASSIFIERS if classes else REGRESSORS)[family](max_depth=depth, random_state=seed)
    if classes and against_the_rest and family in ("tree", "forest", "extra"):
        model = OneVsRestClassifier(model)
    if scaler:
        model = make_pipeline(scaler(), model)
    y = rng.permutation(80) % classes if classes else rng.normal(size=80) * scales[0] ** 0.25
    probes = neighbours(rows(steps=2))
    assert_same(model.fit(rows(steps=1), y), probes, probes.astype("f4"), ties_may_differ=True)

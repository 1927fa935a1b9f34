import joblib
import numpy as np
from distributed import Client, get_task_stream
from gestures import waves

import woodlot
from woodlot.learn.evaluation import evaluate, plan_evaluation


def outcome(n_jobs):
    X, y = waves(classes=4)
    people = np.arange(len(y)) % 3
    model = woodlot.GestureForest(4, max_depth=3, n_jobs=n_jobs).fit(X, y)
    evaluation = evaluate(model, plan_evaluation(y, people), X, y, people)
    return bytes(woodlot.compile(model)), evaluation.confusion.tolist()


def test_the_number_of_jobs_changes_nothing():
    assert outcome(3) == outcome(None)


def test_a_dask_cluster_gives_the_same_image_and_evaluation():
    alone = outcome(None)
    cluster = Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, get_task_stream() as tasks, joblib.parallel_config(backend="dask"):
        assert outcome(-1) == alone
    names = " ".join(str(task["key"]) for task in tasks.data)
    assert "grow_forest" in names
    assert "_answer" in names

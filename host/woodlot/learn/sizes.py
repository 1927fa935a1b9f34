"""The part of an image's size that does not depend on the trees."""

import json
from typing import Any

#: The header, the engine's tables and the description, generously.
_FIXED_BYTES = 3072
#: A feature's rank table, without its edges.
_FEATURE_BYTES = 16
EDGE_BYTES = 4


def overhead_bytes(model: Any) -> int:
    """At least what the image of a model needs for its tables, labels and feature names."""
    names = [getattr(model, name, ()) for name in ("feature_names_in_", "classes_")]
    text = json.dumps([str(name) for part in names for name in part])
    return _FIXED_BYTES + _FEATURE_BYTES * model.n_features_in_ + len(text)

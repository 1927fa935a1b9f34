"""C for the processor beside a core: the load, floats to codes, and what the answers mean."""

from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from woodlot_hw.format import nodes, ranks
from woodlot_hw.format.c_header import c_header
from woodlot_hw.format.image import Section
from woodlot_hw.format.records import size_of

from ..features.ranks import Ranks
from ..features.scaling import Scaling
from ..image import Image
from .rendering import render


def c_sources(image: Image, load: NDArray[np.uint64]) -> dict[str, bytes]:
    """``woodlot_model.h`` and the files behind it, by name."""
    about, outputs = image.about, image.outline.outputs
    values: dict[str, Any] = {
        "checksum": image.checksum,
        "codes": image.outline.inputs,
        "outputs": outputs,
        "load": load.tolist(),
        "labels": about.get("labels"),
        "names": about.get("features"),
        "link": about["link"],
        "binary": about.get("binary", False),
        "offsets": np.broadcast_to(np.array(about.get("offsets", 0), float), outputs).tolist(),
        "scales": np.broadcast_to(np.array(about.get("scales", 1), float), outputs).tolist(),
        "scaling": None,
    }
    if image.outline.aligned:
        scaling = Scaling.from_bytes(image.section(Section.SCALING))
        values |= {"scaling": scaling, "features": scaling.readings}
        sources = {"woodlot_encode.c": render("encode_recording.c", **values)}
    else:
        tables = Ranks.from_bytes(image.section(Section.RANKS))
        values |= {"features": tables.features, "tables": _float32_part(image, tables)}
        sources = {
            "woodlot_encode.c": render("encode_row.c", **values),
            "format/nodes.h": c_header(nodes).encode(),
            "format/ranks.h": c_header(ranks).encode(),
            **{name: (files("woodlot_fw") / name).read_bytes() for name in ("ranks.c", "ranks.h")},
        }
    return sources | {
        name: render(name, **values) for name in ("woodlot_model.h", "woodlot_model.c")
    }


def _float32_part(image: Image, tables: Ranks) -> list[int]:
    """The 32-bit words of ``Section.RANKS``, up to where what only the host reads begins."""
    length = size_of(ranks.RanksHeader) + tables.tables.nbytes + tables.singles.nbytes
    return np.frombuffer(image.section(Section.RANKS)[:length], "<u4").tolist()

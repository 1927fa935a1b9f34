"""Run the paper's own system on the simulated Nexys4, beside woodlot's path from flash.

    python bench/paper.py DATA_FOLDER

The reference model's trees are laid out as the paper lays them out, and paper.c walks them on the
soft CPU. It reads each tree in one burst through woodlot's flash controller, at the same 25 MHz.
"""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import workloads
from numpy.typing import NDArray

from woodlot.device.measurement import measure, some_of
from woodlot.device.sim import SimDevice
from woodlot.device.translator import Translator
from woodlot.features.views import column_values, prepare
from woodlot_hw.format.link import Command
from woodlot_hw.soc.firmware import build_firmware

RECORDINGS = 20
CLASSES, TREES, FIRST_ROUNDS, ROUNDS_PER_BLOCK, PAGE = 8, 50, 26, 4, 256
#: The paper's blocks are 64 KB, which 32 of its plain trees would overflow as well.
BLOCK_BYTES = 1 << 17
BLOCKS_AT, FEATURES_AT = 0x60_0000, 0xA0_0000
OUTCOME = ("label", "trees", "pages", "flash_cycles", "tree_cycles")
#: By (compact, bounded): the paper's trees, pages and milliseconds.
PUBLISHED = {
    (False, False): (400, None, 1773),
    (False, True): (243, None, 1114),
    (True, False): (400, None, 1171),
    (True, True): (243, 1696, 712),
}


def tree_pages(trees: Any, root: int, columns: NDArray[np.uint16], compact: bool) -> bytes:
    """One tree, depth first, leaves included, padded to whole pages."""
    nodes: list[list[int]] = []

    def visit(node: int) -> int:
        index = len(nodes)
        nodes.append([index, 0, 0, 0, 0, 1 | int(trees.votes[node]) << 1])
        if trees.children[node, 0] >= 0:
            feature = int(np.searchsorted(columns, trees.columns[node]))
            children = [visit(child) for child in trees.children[node]]
            nodes[index][1:] = feature, int(trees.thresholds[node]), *children, 0
        return index

    visit(root)
    words = np.array(nodes, "<u2")
    if compact:
        index, feature, threshold, left, right, leaf = words.astype("<u8").T
        words = threshold | feature << 16 | leaf << 28 | left << 32 | right << 43 | index << 54
    return words.tobytes() + bytes(-words.nbytes % PAGE)


def blocks(trees: Any, columns: NDArray[np.uint16], compact: bool) -> bytes:
    """A block of each class's first trees, then blocks with four more of every class."""
    roots = [trees.roots[trees.classes == k] for k in range(CLASSES)]
    members = [own[:FIRST_ROUNDS] for own in roots] + [
        np.concatenate([own[first : first + ROUNDS_PER_BLOCK] for own in roots])
        for first in range(FIRST_ROUNDS, TREES, ROUNDS_PER_BLOCK)
    ]
    laid = b""
    for member in members:
        pages = [tree_pages(trees, root, columns, compact) for root in member]
        block = bytes(len(tree) // PAGE for tree in pages).ljust(PAGE, b"\0") + b"".join(pages)
        assert len(block) <= BLOCK_BYTES
        laid += block.ljust(BLOCK_BYTES, b"\0")
    return laid


def run_paper(device: SimDevice, model: Any, codes: NDArray[np.uint16]) -> list[dict[str, Any]]:
    board, columns = device.board, np.unique(model.trees_.columns)
    source = Path(__file__).with_suffix(".c").read_text()
    board.firmware = build_firmware(board.config, {"main.c": source})
    board.reset()
    aligned = prepare(codes.reshape(len(codes), model.n_frames, -1), model.aligner_)
    features = np.stack([column_values(aligned, k, columns) for k in range(CLASSES)])

    def put(address: int, content: bytes) -> None:
        board.chip.memory[address : address + len(content)] = np.frombuffer(content, np.uint8)

    rows = []
    for (compact, bounded), published in PUBLISHED.items():
        put(BLOCKS_AT, blocks(model.trees_, columns, compact))
        job = BLOCKS_AT, BLOCK_BYTES, FEATURES_AT, columns.nbytes, compact, bounded
        outcomes = []
        for recording in range(len(codes)):
            put(FEATURES_AT, features[..., recording].tobytes())
            reply = device.link.ask(Command.INFER, struct.pack("<6I", *job))
            outcomes.append(struct.unpack("<5I", reply))
        table = dict(zip(OUTCOME, np.transpose(outcomes), strict=True))
        rows.append(
            {"compact": compact, "bounded": bounded, "labels": table.pop("label")}
            | {name: values.mean() for name, values in table.items()}
            | {"published": published}
        )
    return rows


def main() -> None:
    model, image, X, _ = workloads.reference(workloads.data_folder(__doc__))
    X = some_of(X, RECORDINGS)
    with SimDevice() as device:
        ours = measure(device, image, X, "flash", "best-first")
        rows = run_paper(device, model, Translator(image).codes(X))
    for row in rows:
        row["mismatches"] = int(np.sum(model.classes_[row.pop("labels")] != model.predict(X)))
        row["cycles"] = row["flash_cycles"] + row["tree_cycles"]
        row["times_ours"] = row["cycles"] / ours.report.cycles.mean()
    text = json.dumps({"paper": rows, "woodlot": ours.figures()}, indent=2)
    (workloads.OUTPUT / "paper.json").write_text(text)
    print(text)


if __name__ == "__main__":
    main()

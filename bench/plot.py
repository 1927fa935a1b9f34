"""Draw docs/performance.png from what cycles.py, paper.py and compiled_c.py have measured."""

import json

import workloads
from matplotlib.figure import Figure

CYCLES_PER_MICROSECOND = 100


def main() -> None:
    cycles, paper, compiled = (
        json.loads((workloads.OUTPUT / f"{name}.json").read_text())
        for name in ("cycles", "paper", "compiled_c")
    )

    def ours(workload: str) -> float:
        return cycles[workload]["runs"][0]["mean_cycles"] / CYCLES_PER_MICROSECOND

    def peer(name: str) -> float:
        return compiled[name]["microseconds"]

    panels = {
        "Gestures on chip, us": {
            "woodlot": ours("reference"),
            "tl2cgen": peer("reference, tl2cgen"),
        },
        "Gestures from flash, ms": {
            "woodlot": paper["woodlot"]["mean_cycles"] / CYCLES_PER_MICROSECOND / 1e3,
            "the paper's best": min(row["cycles"] for row in paper["paper"])
            / CYCLES_PER_MICROSECOND
            / 1e3,
        },
        "Digits, us": {
            "woodlot": ours("digits"),
            "tl2cgen": peer("digits, tl2cgen"),
            "emlearn (inexact)": peer("digits, emlearn"),
        },
        "Boosted trees, us": {"woodlot": ours("boosted"), "tl2cgen": peer("boosted, tl2cgen")},
    }
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, (title, times) in zip(figure.subplots(2, 2).flat, panels.items(), strict=True):
        colours = ["#2a7f62"] + ["#a8a8a8"] * (len(times) - 1)
        bars = axes.barh(list(times), list(times.values()), color=colours, height=0.6)
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], xmargin=0.15, ylim=(2.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Mean latency; shorter is better", x=0.01, ha="left")
    figure.savefig("docs/performance.png", dpi=100)


if __name__ == "__main__":
    main()

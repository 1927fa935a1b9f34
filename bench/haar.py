"""Haar cascades: agreement and speed beside OpenCV, frames a second on the SoC, and training.

python bench/haar.py agreement [--crops N]
python bench/haar.py speed
python bench/haar.py frames [PHOTOGRAPHS]
python bench/haar.py training FOLDER     # which holds cbcl_faces.npz
"""

import argparse
import resource
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import woodlot

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from photos import BACKGROUNDS, CASCADES, compiled, golden, opencv_boxes, path_of, photo

PHOTOGRAPHS = ("astronaut.png", "camera.png", *BACKGROUNDS)
CLOCK_HZ = 100e6
OPENCV_SCRIPT = (
    "import cv2, sys; cv2.setNumThreads(1);"
    "print(cv2.CascadeClassifier(sys.argv[1]).detectMultiScale(cv2.imread(sys.argv[2])))"
)


def gallery(crops):
    """Twenty whole photographs, then crops and mirror images of the two that show people."""
    for name in PHOTOGRAPHS:
        grey = photo(name)
        ratio = min(400 / grey.shape[1], 300 / grey.shape[0], 1)
        yield photo(name, (round(grey.shape[1] * ratio), round(grey.shape[0] * ratio)))
    random = np.random.default_rng(0)
    for name in np.resize(["astronaut.png", "camera.png"], crops):
        (left, top), (width, height) = random.integers(0, 80, 2), random.integers(260, 340, 2)
        crop = photo(name)[top : top + height, left : left + width]
        yield np.ascontiguousarray(crop[:, :: random.choice([1, -1])])


def differing(ours, theirs):
    """The boxes that only one side has."""
    ours, theirs = (Counter(map(tuple, boxes)) for boxes in (ours, theirs))
    return ((ours - theirs) + (theirs - ours)).total()


def agreement(arguments):
    cv2.setNumThreads(1)
    pictures, totals = list(gallery(arguments.crops)), Counter()
    print(f"{len(pictures)} photographs and crops, scale factor 1.2, OpenCV {cv2.__version__}")
    for name, path in CASCADES.items():
        counts, peer = Counter(), cv2.CascadeClassifier(str(path))
        with woodlot.connect("golden") as device:
            device.load(compiled(name))
            for grey in pictures:
                for kind, neighbors in (("hits", 0), ("boxes", 3)):
                    ours = device.detect(grey, scale_factor=1.2, min_neighbors=neighbors).boxes
                    theirs = np.reshape(peer.detectMultiScale(grey, 1.2, neighbors), (-1, 4))
                    counts[kind] += len(theirs)
                    counts[f"{kind} differing"] += differing(ours.tolist(), theirs.tolist())
        totals.update(counts)
        print(name, dict(counts), flush=True)
    print("all", dict(totals))


def cpu_ms(work, repeats=3):
    """The least CPU time of a few calls, with that of any process that they run."""

    def now():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(repeats):
        start = now()
        work()
        times.append(now() - start)
    return 1e3 * min(times)


def compare(title, ours, theirs):
    print(
        f"{title}: {ours:,.1f} ms, OpenCV {theirs:,.1f} ms, ratio {theirs / ours:.2f}", flush=True
    )


def speed(arguments):
    cv2.setNumThreads(1)
    for size in (64, 48), (200, 150), (640, 480):
        grey, times = photo("motorcycle_right.png", size), {}
        for name, path in CASCADES.items():
            peer = cv2.CascadeClassifier(str(path))
            with woodlot.connect("golden") as device:
                device.load(compiled(name))
                searches = device.detect, peer.detectMultiScale
                times[name] = [cpu_ms(partial(search, grey), 2) for search in searches]
        worst = min(times, key=lambda name: times[name][1] / times[name][0])
        compare(f"{size}, the mean cascade", *np.mean(list(times.values()), axis=0))
        compare(f"{size}, the worst ({worst})", *times[worst])

    for name in "frontalface_default", "frontalface_alt_tree":
        loaders = woodlot.compile, cv2.CascadeClassifier
        compare(f"{name} from XML", *(cpu_ms(partial(f, str(CASCADES[name]))) for f in loaders))

    run = partial(subprocess.run, check=True, capture_output=True)
    with TemporaryDirectory() as folder:
        model, jpeg = Path(folder, "faces.wlot"), Path(folder, "photo.jpg")
        compiled("frontalface_default").save(model)
        ours = [sys.executable, "-m", "woodlot", "detect", model, jpeg]
        theirs = [sys.executable, "-c", OPENCV_SCRIPT, CASCADES["frontalface_default"], jpeg]
        for size in (640, 480), (4000, 3000):
            cv2.imwrite(jpeg, cv2.resize(cv2.imread(path_of("motorcycle_right.png")), size))
            times = cpu_ms(partial(run, ours), 2), cpu_ms(partial(run, theirs), 1)
            compare(f"woodlot detect, a JPEG of {size}", *times)


def frames(arguments):
    image, cycles = compiled("frontalface_default"), []
    with woodlot.connect("sim") as device:
        device.load(image)
        for name in PHOTOGRAPHS[: arguments.photographs]:
            grey = photo(name, (320, 240))
            found, expected = (
                device.detect(grey, scale_factor=1.2),
                golden(image, grey, scale_factor=1.2),
            )
            same = all(
                np.array_equal(vars(found)[key], vars(expected)[key]) for key in ("hits", "boxes")
            )
            cycles.append(found.cycles)
            print(
                f"{name}: {found.cycles:,} cycles, {CLOCK_HZ / found.cycles:.1f} frames a second,"
                f" {len(found.hits)} hits, {'as' if same else 'UNLIKE'} the golden model",
                flush=True,
            )
    if others := cycles[1:]:
        print(f"all but the first: {CLOCK_HZ / np.mean(others):.1f} frames a second")


def training(arguments):
    data = np.load(arguments.folder / "cbcl_faces.npz")
    (faces, new_faces), (others, new_others) = (
        np.split(patches, [len(patches) * 4 // 5])
        for patches in (data["X"][data["y"] == label] for label in (1, 0))
    )
    start, cpu = time.perf_counter(), time.process_time()
    model = woodlot.HaarCascade(n_stages=10, max_false_alarm=0.3, n_jobs=2, verbose=True)
    model.fit(faces, [*others, *map(path_of, BACKGROUNDS)])
    print(f"{time.perf_counter() - start:.0f} s, and {time.process_time() - cpu:.0f} s of CPU")
    print(f"found {model.predict(new_faces).mean():.2%} of {len(new_faces)} held-out faces")
    print(f"passed {model.predict(new_others).mean():.2%} of {len(new_others)} held-out non-faces")

    image, hits, unlike = woodlot.compile(model), 0, 0
    with TemporaryDirectory() as folder:
        model.save_xml(path := Path(folder, "faces.xml"))
        sheet = np.block([list(row) for row in new_faces[:400].reshape(20, 20, 19, 19)])
        for grey in (sheet, photo("astronaut.png", (480, 480)), photo("camera.png", (480, 480))):
            for neighbors in (0, 3):
                theirs = opencv_boxes(path, grey, 1.2, neighbors)
                ours = golden(image, grey, scale_factor=1.2, min_neighbors=neighbors).boxes
                hits, unlike = hits + len(theirs), unlike + differing(ours.tolist(), theirs)
    print(f"in OpenCV: {hits:,} hits and boxes, of which {unlike} differ")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    runs = agreement, speed, frames, training
    parsers = {run: commands.add_parser(run.__name__) for run in runs}
    for run, command in parsers.items():
        command.set_defaults(run=run)
    parsers[agreement].add_argument("--crops", type=int, default=40)
    parsers[frames].add_argument("photographs", type=int, nargs="?", default=len(PHOTOGRAPHS))
    parsers[training].add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()

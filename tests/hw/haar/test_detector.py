"""The vision preset, firmware included, against the golden model."""

import numpy as np
import pytest
from photos import CASCADES, compiled, golden, near_miss, photo, portrait

import woodlot
from woodlot.compiler.cascades import compile_cascade
from woodlot.device.frames import job
from woodlot.device.refusals import Refusal
from woodlot.features.haar.cascade import Cascade, Node, Stage
from woodlot.features.haar.pyramid import Search, plan
from woodlot.features.haar.shapes import KINDS, every_shape
from woodlot.image.capacity import shortfalls
from woodlot.image.cascades import extents
from woodlot_hw.boards import BOARDS
from woodlot_hw.format import records
from woodlot_hw.format.cascades import MAX_HITS, Job, Task
from woodlot_hw.format.link import Command, Detect, Fill, Read, Status


@pytest.fixture(scope="module")
def device():
    with woodlot.connect("sim") as device:
        yield device


def assert_as_golden(device, grey, **options):
    found, expected = device.detect(grey, **options), golden(device.image, grey, **options)
    for name in ("hits", "boxes", "neighbors"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), name)
    return found


def random_cascade(seed, width, height, tilted, depth, lenience=0.0):
    """Three stages that each pass about half of all windows, unless they are lenient."""
    random = np.random.default_rng(seed)
    kinds = [kind for name, kind in KINDS.items() if tilted or "tilted" not in name]
    shapes = np.concatenate([every_shape(kind, width, height)[::7] for kind in kinds])
    shapes = shapes[np.prod(extents(shapes), axis=0) <= 500]

    def tree(depth):
        if not depth:
            return float(np.float32(random.uniform(-1, 1)))
        threshold = float(np.float32(random.choice([0, random.normal(0, 0.01)])))
        return Node(
            int(random.choice(shapes)), threshold, tree(depth - 1), tree(random.integers(depth))
        )

    def middle(node):
        return (middle(node.left) + middle(node.right)) / 2 if isinstance(node, Node) else node

    forests = [tuple(tree(depth) for _ in range(trees)) for trees in (1, 4, 13)]
    stages = (Stage(sum(map(middle, trees)) - lenience, trees) for trees in forests)
    return compile_cascade(Cascade(width, height, tuple(stages)))


def test_every_cascade_of_opencvs_fits_the_nexys4():
    board = BOARDS["nexys4"].with_vision()
    for name in CASCADES:
        assert not shortfalls(compiled(name), board.config.engine, board.model_bytes)


@pytest.mark.parametrize("name", ["frontalface_default", "smile", "lefteye_2splits"])
def test_opencvs_cascades_give_the_golden_hits_and_boxes(device, name):
    device.load(compiled(name))
    grey = photo("astronaut.png")[70:130, 180:271] if "eye" in name else portrait()
    assert len(assert_as_golden(device, grey, scale_factor=1.25, min_neighbors=1).hits)


@pytest.mark.parametrize(
    ("width", "height", "tilted", "depth"),
    [(4, 4, False, 1), (64, 32, False, 2), (13, 30, True, 1), (61, 7, True, 4)],
)
def test_windows_of_extreme_shapes_give_the_golden_hits_and_boxes(
    device, width, height, tilted, depth
):
    device.load(random_cascade(width, width, height, tilted, depth))
    grey = photo("gravel.png")[: height + 13, :91]
    assert len(assert_as_golden(device, grey, scale_factor=1.2, min_neighbors=2).hits)


def test_a_feature_a_millionth_from_its_threshold_falls_on_the_right_side(device):
    for value, error in (-250, -1e-6), (-250, 1e-6), (1, -1e-6), (1, 1e-6):
        cascade, grey = near_miss(value, error)
        device.load(compile_cascade(cascade))
        assert len(device.detect(grey).hits) == (value * error > 0)


def test_the_cycles_include_the_filling_of_the_frame(device):
    device.load(random_cascade(0, 24, 24, False, 1))
    # Only the smallest level is searched, which takes far less than a cycle a pixel.
    found = device.detect(photo("gravel.png")[:200, :200], scale_factor=8, min_size=(150, 150))
    assert 200 * 200 < found.cycles < 1.25 * 200 * 200


def test_late_stages_in_flash_give_the_golden_hits(device):
    device.load(image := compiled("frontalface_alt_tree"))
    assert image.directory_words > device.identify().engine.lane_words
    assert len(assert_as_golden(device, portrait(), scale_factor=1.2, min_neighbors=1).hits)


def test_the_corners_of_the_largest_frame_are_searched(device):
    device.load(random_cascade(0, 12, 9, True, 1, lenience=0.1))
    options = {"scale_factor": 14.3, "min_neighbors": 0, "min_size": (100, 100)}
    found = assert_as_golden(device, photo("coffee.png", (640, 480)), **options)
    assert ((found.boxes[:, :2] + found.boxes[:, 2:]).max(axis=0) > (620, 460)).all()


def test_weights_that_lie_halfway_round_as_in_the_golden_model(device):
    device.load(random_cascade(1, 5, 4, False, 1))
    for width in range(299, 315, 4):
        options = {"scale_factor": width / 256, "min_size": (6, 5), "max_size": (6, 5)}
        assert len(assert_as_golden(device, photo("gravel.png")[:6, :width], **options).hits)


def test_more_hits_than_the_firmware_holds_are_all_found(device):
    device.load(random_cascade(2, 6, 6, False, 1, lenience=9))
    grey = photo("gravel.png")[:64, :80]
    found = assert_as_golden(device, grey, scale_factor=1.7, min_neighbors=0)
    assert (found.hits[:, 0] == 0).sum() > MAX_HITS


def test_a_frame_comes_from_the_pixel_stream(device):
    device.load(image := random_cascade(3, 9, 9, True, 2))
    device.board.hurry(10_000)
    with pytest.raises(woodlot.DeviceError, match="pixel stream"):
        device.detect_next(41, 25)
    device.board.hurry(1)

    grey = photo("gravel.png")[:25, :41]
    device.board.sensors.feed_port([grey.ravel()] * 30)
    found, expected = device.detect_next(41, 25), golden(image, grey)
    assert found.hits.tolist() == expected.hits.tolist() != []


def test_malformed_requests_are_refused_and_do_no_harm(device):
    device.load(image := random_cascade(3, 9, 9, True, 2))
    (level, *_), finish = plan((40, 30), (9, 9), Search()), records.pack(Job, task=Task.FINISH)
    head = records.pack(Detect, checksum=image.checksum, levels=1)
    for command, body in (
        (Command.FILL, records.pack(Fill, rows=1, width=8) + bytes(6)),
        (Command.FILL, records.pack(Fill, first_row=480, rows=1, width=2) + bytes(2)),
        (Command.FILL, records.pack(Fill, rows=1, width=642) + bytes(642)),
        (Command.FILL, records.pack(Fill)),
        (Command.DETECT, head + job(0, level)),
        (Command.DETECT, head + finish + finish),
        (Command.DETECT, head + job(200, level) + finish),
        (Command.DETECT, head + job(0, level._replace(rows=0)) + finish),
        (Command.DETECT, head + job(0, level._replace(step=4)) + finish),
        (Command.HITS, records.pack(Read, offset=4 * MAX_HITS, length=4)),
    ):
        with pytest.raises(Refusal) as refusal:
            device.link.ask(command, body)
        assert refusal.value.status == Status.BAD_REQUEST
    assert_as_golden(device, photo("gravel.png")[:25, :41])


def test_a_window_too_tall_for_the_detector_is_refused(device):
    with pytest.raises(woodlot.ModelError, match="31 rows in a window"):
        device.load(random_cascade(0, 8, 31, True, 1))


def test_the_astronaut_is_searched_66_times_a_second(device):
    device.load(compiled("frontalface_default"))
    found = assert_as_golden(device, photo("astronaut.png", (320, 240)), scale_factor=1.2)
    assert len(found.boxes) == 1
    assert found.cycles < 100e6 / 66

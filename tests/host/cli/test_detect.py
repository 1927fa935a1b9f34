"""From a cascade's XML and an ordinary photograph to boxes."""

import json

import numpy as np
import pytest
from photos import CASCADES, opencv_boxes, path_of, photo
from PIL import ExifTags, Image

from woodlot.cli import main

FACES = CASCADES["frontalface_default"]
#: Where OpenCV finds the astronaut's face.
FACE = np.array(opencv_boxes(FACES, photo("astronaut.png"), 1.2, 5)[0])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("cascade") / "faces.wlot")
    assert main(["compile", str(FACES), "-o", path]) == 0
    return path


def figures_of(capsys, *words):
    capsys.readouterr()
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def astronaut():
    return Image.open(path_of("astronaut.png"))


def test_boxes_are_opencvs_and_are_drawn(model, tmp_path, capsys):
    astronaut().crop((0, 0, 400, 300)).save(path := tmp_path / "in.png")
    options = "--scale-factor=1.15", "--min-neighbors=2", "--min-size=40", "--max-size=120x130"
    figures = figures_of(capsys, "detect", model, path, "-o", tmp_path / "out.png", *options)
    grey = photo("astronaut.png")[:300, :400].copy()
    assert sorted(figures["boxes"]) == opencv_boxes(FACES, grey, 1.15, 2, (40, 40), (120, 130))
    assert figures["cycles"] is None
    assert Image.open(tmp_path / "out.png").getpixel(figures["boxes"][0][:2]) == (0, 255, 0)


def test_opencvs_own_file_will_do_for_a_model(model, capsys):
    words = path_of("astronaut.png"), "--min-size=80"
    figures = figures_of(capsys, "detect", FACES, *words)
    assert figures == figures_of(capsys, "detect", model, *words)
    assert figures["boxes"]


def test_a_large_sideways_jpeg_gives_boxes_in_its_upright_pixels(model, tmp_path, capsys):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = astronaut().crop((0, 0, 512, 400)).resize((2048, 1600))
    large.transpose(Image.Transpose.ROTATE_90).save(path := tmp_path / "phone.jpg", exif=exif)
    figures = figures_of(capsys, "detect", model, path, "--min-size", 300, "--min-neighbors", 6)
    assert figures["frame"] == [614, 480]
    np.testing.assert_allclose(figures["boxes"], [4 * FACE], atol=24)


@pytest.mark.parametrize("mode", ["I;16", "RGBA", "P", "CMYK"])
def test_any_kind_of_pixel_will_do(mode, model, tmp_path, capsys):
    deep = Image.fromarray(photo("astronaut.png").astype(np.uint16) * 257)
    picture = (deep if mode == "I;16" else astronaut().convert(mode)).crop((0, 0, 320, 240))
    picture.save(path := tmp_path / ("in.jpg" if mode == "CMYK" else "in.png"))
    boxes = figures_of(capsys, "detect", model, path, "--min-neighbors", 6)["boxes"]
    np.testing.assert_allclose(boxes, [FACE], atol=6)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a photograph"),
        (b"a,b\n1,2\n", "not a photograph"),
        (path_of("astronaut.png").read_bytes()[:9000], "truncated"),
        (path_of("rocket.jpg").read_bytes()[:9000], "truncated"),
        (None, "No such file"),
    ],
    ids=["empty", "text", "half a PNG", "half a JPEG", "missing"],
)
def test_a_broken_photograph_gets_a_message(content, cause, model, tmp_path, capsys):
    if content is not None:
        (tmp_path / "in.png").write_bytes(content)
    assert main(["detect", model, str(tmp_path / "in.png")]) == 1
    assert cause in capsys.readouterr().err


def test_the_drawing_never_replaces_the_photograph(model, tmp_path, capsys):
    astronaut().save(path := str(tmp_path / "in.png"))
    assert main(["detect", model, path, "-o", path]) == 1
    assert "already reads" in capsys.readouterr().err


def test_info_describes_a_cascade(model, capsys):
    figures = figures_of(capsys, "info", model)
    assert (figures["window"], figures["stages"], figures["trees"]) == ([24, 24], 25, 2913)
    assert figures["boards"]["nexys4-vision"]["fits"]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["run", "MODEL", "rows.csv"], "woodlot detect"),
        (["flash", "nexys4", "MODEL", "--dry-run"], "--vision"),
    ],
)
def test_commands_for_forests_say_what_a_cascade_needs(words, advice, model, capsys):
    assert main([model if word == "MODEL" else word for word in words]) == 1
    assert advice in capsys.readouterr().err


def test_the_vision_preset_is_flashed_from_its_own_build(model, capsys):
    assert main(["flash", "nexys4", model, "--vision", "--dry-run"]) == 0
    output = capsys.readouterr()
    assert "build/nexys4-vision/woodlot_nexys4_vision.bit" in output.out
    assert "woodlot build nexys4 --vision" in output.err


def test_a_smaller_fpga_has_no_vision_preset(capsys):
    assert main(["build", "ulx3s", "--vision"]) == 1
    assert "needs an XC7A100T" in capsys.readouterr().err

"""Photographs, and the patches that a cascade is trained on."""

import os
import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, UnidentifiedImageError
from PIL import Image as Picture

from ..errors import DataError

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp", ".gif")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP", "GIF")
#: What ``cv2.cvtColor`` weighs red, green and blue with. Pillow's float32 sum of these is exact.
_LUMA = tuple(weight / 2**15 for weight in (9798, 19235, 3735, 0))
#: By EXIF orientation. Pillow's own function rewrites all tags, and fails on any that is odd.
_TURNS = {
    2: Picture.Transpose.FLIP_LEFT_RIGHT,
    3: Picture.Transpose.ROTATE_180,
    4: Picture.Transpose.FLIP_TOP_BOTTOM,
    5: Picture.Transpose.TRANSPOSE,
    6: Picture.Transpose.ROTATE_270,
    7: Picture.Transpose.TRANSVERSE,
    8: Picture.Transpose.ROTATE_90,
}
#: What Pillow raises for a damaged file.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, struct.error)
_VEC_HEADER = struct.Struct("<ii4x")


def read_photo(photo: Any) -> Picture.Image:
    """A file, a PIL image or a grey or RGB array, as a grey or RGB picture.

    It is turned upright as its EXIF data says. Transparency is ignored, as by ``cv2.imread``.
    """
    if not isinstance(photo, str | os.PathLike | Picture.Image):
        return Picture.fromarray(_checked(photo))
    name = "the photograph" if isinstance(photo, Picture.Image) else photo
    try:
        # Pillow warns of much that does no harm, such as a photograph of 100 megapixels.
        with warnings.catch_warnings(action="ignore"):
            if isinstance(photo, Picture.Image):
                return _upright_bytes(photo)
            with Picture.open(photo, formats=_FORMATS) as file:
                return _upright_bytes(file)
    except UnidentifiedImageError:
        raise DataError(f"{name} is not a photograph that woodlot reads: use JPEG or PNG") from None
    except Picture.DecompressionBombError:
        raise DataError(f"{name} has too many pixels: scale it down first") from None
    except _DAMAGE as error:
        raise DataError(f"cannot read {name}: {getattr(error, 'strerror', '') or error}") from None


def read_grey(photo: Any) -> NDArray[np.uint8]:
    """A photograph's brightness, as OpenCV works it out."""
    if isinstance(photo, np.ndarray) and photo.ndim == 2:
        pixels = _checked(photo)
    else:
        picture = read_photo(photo)
        pixels = np.asarray(picture.convert("L", _LUMA) if picture.mode == "RGB" else picture)
    # Numba compiles anew for an array that is read-only.
    return np.require(pixels, np.uint8, ["C", "W", "E"])


def shrink(grey: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    """Resample to another size, averaging so that fine detail does not alias."""
    return np.array(Picture.fromarray(grey).resize((width, height), Picture.Resampling.HAMMING))


def _checked(photo: Any) -> NDArray[np.uint8]:
    pixels = np.asarray(photo)
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise DataError(
            "a photograph is uint8 of shape (rows, columns) or (rows, columns, 3), not"
            f" {pixels.dtype} of shape {pixels.shape}"
        )
    return pixels[..., :3] if pixels.ndim == 3 else pixels


def _upright_bytes(picture: Picture.Image) -> Picture.Image:
    # Pillow widens the 16 bits of a PGM file to 32.
    is_deep = picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM")
    if picture.mode in ("I", "F") and not is_deep:
        raise DataError("its pixels have 32 bits, and so no known white: save it with 8 or 16")
    picture.load()
    turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    if is_deep:
        # Converting would clip 16 bits to 8, not scale them.
        picture = Picture.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    elif picture.mode not in ("L", "RGB"):
        picture = picture.convert("L" if picture.mode in ("1", "LA") else "RGB")
    if turn is not None:
        picture = picture.transpose(turn)
        picture.info.clear()
    return picture


def find_photos(source: str | os.PathLike[str]) -> list[Path]:
    """The photographs under a folder, those that a text file lists a line each, or one alone."""
    path = Path(source)
    if path.is_dir():
        # Hidden folders hold thumbnails and editors' copies.
        found = sorted(
            file
            for file in path.rglob("*")
            if file.suffix.lower() in SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
    elif path.suffix.lower() in SUFFIXES:
        found = [path]
    else:
        try:
            lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
        except OSError as error:
            raise DataError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeError:
            raise DataError(f"{path} is not a folder, a photograph or a list of them") from None
        found = [path.parent / line for line in lines if line and not line.startswith("#")]
    if not found:
        raise DataError(f"there are no photographs in {path}")
    return found


def read_vec(path: str | os.PathLike[str], window: tuple[int, int] | None) -> NDArray[np.uint8]:
    """The patches in a file from ``opencv_createsamples``, which does not record their shape."""
    try:
        raw = Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    count, pixels = _VEC_HEADER.unpack_from(raw.ljust(_VEC_HEADER.size, b"\0"))
    if min(count, pixels) < 1 or len(raw) != _VEC_HEADER.size + count * (1 + 2 * pixels):
        raise DataError(f"{path} is not a .vec file, or is cut short")
    width, height = window or (round(pixels**0.5),) * 2
    if width * height != pixels:
        raise DataError(f"{path} holds patches of {pixels} pixels: give a window of that area")
    record = np.dtype([("gap", "u1"), ("patch", "<i2", (height, width))])
    patches = np.frombuffer(raw, record, offset=_VEC_HEADER.size)["patch"]
    return patches.clip(0, 255).astype(np.uint8)

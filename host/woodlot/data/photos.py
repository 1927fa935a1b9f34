"""Photographs, and the patches that a cascade is trained on."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Picture
from PIL import ImageOps, UnidentifiedImageError

from ..errors import DataError

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp", ".gif")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP", "GIF")
#: What ``cv2.cvtColor`` weighs red, green and blue with, in 15 bits.
_LUMA, _LUMA_BITS = np.array([9798, 19235, 3735], np.int32), 15
_VEC_HEADER = np.dtype([("count", "<i4"), ("pixels", "<i4"), ("unused", "<i4")])


def read_photo(photo: Any) -> NDArray[np.uint8]:
    """A file, a PIL image or an array, as grey (rows, columns) or RGB (rows, columns, 3) bytes.

    It is turned upright as its EXIF data says. Transparency is ignored, as by ``cv2.imread``.
    """
    if isinstance(photo, str | os.PathLike):
        return _open(Path(photo))
    if isinstance(photo, Picture.Image):
        return _pixels(photo)
    pixels = np.asarray(photo)
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise DataError(
            "a photograph is uint8 of shape (rows, columns) or (rows, columns, 3), not"
            f" {pixels.dtype} of shape {pixels.shape}"
        )
    return pixels[..., :3] if pixels.ndim == 3 else pixels


def read_grey(photo: Any) -> NDArray[np.uint8]:
    """A photograph's brightness, as OpenCV works it out."""
    pixels = read_photo(photo)
    if pixels.ndim == 3:
        total: Any = sum(pixels[..., channel] * weight for channel, weight in enumerate(_LUMA))
        pixels = (total + (1 << _LUMA_BITS - 1)) >> _LUMA_BITS
    # Numba compiles anew for an array that is read-only.
    return np.require(pixels, np.uint8, ["C", "W"])


def shrink(grey: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    """Resample to another size, averaging so that fine detail does not alias."""
    return np.array(Picture.fromarray(grey).resize((width, height), Picture.Resampling.HAMMING))


def _open(path: Path) -> NDArray[np.uint8]:
    try:
        with warnings.catch_warnings(action="ignore"), Picture.open(path, formats=_FORMATS) as file:
            return _pixels(file)
    except UnidentifiedImageError:
        raise DataError(f"{path} is not a photograph: use JPEG or PNG") from None
    except (OSError, SyntaxError, ValueError, EOFError, Picture.DecompressionBombError) as error:
        raise DataError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None


def _pixels(picture: Picture.Image) -> NDArray[np.uint8]:
    picture = ImageOps.exif_transpose(picture)
    if picture.mode == "F":
        raise DataError("its pixels are floating-point numbers: save it with 8 or 16 bits")
    if picture.mode.startswith("I"):
        # Converting would clip 16 bits to 8, not scale them.
        return (np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8)
    return np.asarray(picture.convert("L" if picture.mode in ("1", "L", "LA") else "RGB"))


def find_photos(source: str | os.PathLike[str]) -> list[Path]:
    """The photographs under a folder, those that a text file lists a line each, or one alone."""
    path = Path(source)
    if path.is_dir():
        files = (file for file in path.rglob("[!.]*") if file.suffix.lower() in SUFFIXES)
        found = sorted(files)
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
    header = np.frombuffer(
        raw[: _VEC_HEADER.itemsize].ljust(_VEC_HEADER.itemsize, b"\0"), _VEC_HEADER
    )
    count, pixels = int(header["count"][0]), int(header["pixels"][0])
    if min(count, pixels) < 1 or len(raw) != _VEC_HEADER.itemsize + count * (1 + 2 * pixels):
        raise DataError(f"{path} is not a .vec file, or is cut short")
    width, height = window or (round(pixels**0.5),) * 2
    if width * height != pixels:
        raise DataError(f"{path} holds patches of {pixels} pixels: give a window of that area")
    record = np.dtype([("gap", "u1"), ("patch", "<i2", (height, width))])
    patches = np.frombuffer(raw, record, offset=_VEC_HEADER.itemsize)["patch"]
    return patches.clip(0, 255).astype(np.uint8)

"""The errors that a user can cause. Each message names the cause."""

from woodlot_hw.errors import Error, ToolError

__all__ = ["DataError", "DeviceError", "Error", "ImageError", "ModelError", "ToolError"]


class DataError(Error, ValueError):
    """Recordings or rows are unreadable, or do not suit the model."""


class ModelError(Error, ValueError):
    """A model is unfitted, unsupported or over a limit."""


class ImageError(Error):
    """An image is truncated, corrupted or not an image."""


class DeviceError(Error):
    """A device cannot be reached, or cannot do what was asked."""

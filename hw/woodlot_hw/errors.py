"""The base of every error that a user can cause. The host exports it as ``woodlot.Error``."""


class Error(Exception):
    """Something is wrong with the input, the tools or the device; the message says what."""


class ToolError(Error):
    """A program that woodlot relies on is missing, or failed."""

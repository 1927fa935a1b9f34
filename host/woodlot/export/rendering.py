"""Fill in the templates of the exported files."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def _c_string(value: object) -> str:
    """A literal in which no text, whatever it holds, can act as code."""
    encoded = str(value).encode(errors="replace")
    plain = (chr(b) if b == ord(" ") or bytes([b]).isalnum() else f"\\{b:03o}" for b in encoded)
    return f'"{"".join(plain)}"'


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["c_string"] = _c_string


def render(template: str, /, **values: Any) -> bytes:
    """The file of this name in ``templates``, filled in."""
    return _TEMPLATES.get_template(template).render(values).encode()

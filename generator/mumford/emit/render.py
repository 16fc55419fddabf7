"""Fills the templates, and puts the user's prefix in place of `mf_`."""

import re
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mumford.emit.text import comment
from mumford.resources import RUNTIME, TEMPLATES

# Stand-ins for text that must not be renamed, even if it holds `mf_`.
_HEAD, _HEADER_NAME = "@head@", "@header@"

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.globals.update(
    comment=comment, embed=lambda name: (RUNTIME / name).read_text(encoding="utf-8").strip()
)


def render(template: str, prefix: str, head: str, context: dict[str, Any]) -> str:
    text = _ENVIRONMENT.get_template(template).render(context, head=_HEAD, header_name=_HEADER_NAME)
    names = {"mf_": f"{prefix}_", "MF_": f"{prefix.upper()}_", "-DMF_": f"-D{prefix.upper()}_"}
    text = re.sub(r"\b(mf_|MF_)|-DMF_", lambda match: names[match[0]], text)
    return text.replace(_HEADER_NAME, f"{prefix}.h", 1).replace(_HEAD, head, 1)

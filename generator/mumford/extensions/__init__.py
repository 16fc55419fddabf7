"""What a library has beyond the group law and its ladder, where the curve allows it.

An extension is a function from a `Site` to an `Extension`, or to None if it does not apply.
"""

from collections.abc import Callable

from mumford.extensions.base import Extension, Site
from mumford.extensions.batch import batch
from mumford.extensions.comb import comb
from mumford.extensions.compress import compress
from mumford.extensions.glv import glv
from mumford.extensions.kummer import kummer
from mumford.extensions.packed import packed
from mumford.extensions.secret import secret

__all__ = ["EXTENSIONS", "Extension", "Site"]

EXTENSIONS: tuple[Callable[[Site], Extension | None], ...] = (
    comb,
    compress,
    glv,
    secret,
    packed,
    batch,
    kummer,
)  # fmt: skip

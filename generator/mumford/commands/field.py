"""`mumford field`: field arithmetic alone."""

from typing import Annotated

import typer

from mumford.commands import AsJson
from mumford.commands.outputs import ArithmeticFlag, DumpFlag, Folder, Prefix, TargetFlag, deliver
from mumford.options import Options


def run(
    field: Annotated[str, typer.Argument(help="An odd prime, as a number or an expression.")],
    output: Folder = None,
    prefix: Prefix = "c",
    target: TargetFlag = "default",
    arithmetic: ArithmeticFlag = None,
    dump: DumpFlag = None,
    as_json: AsJson = False,
) -> None:
    """Write PREFIX.c, PREFIX.h and a manifest for a field."""
    from mumford.curves import parse_field

    options = Options(prefix=prefix, target=target, arithmetic=arithmetic)
    deliver(parse_field(field), options, "", output, dump, as_json)

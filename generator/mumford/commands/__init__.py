"""One module for each command, and the options that they share."""

import json
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Report as JSON.")]


def print_json(report: object) -> None:
    print(json.dumps(report, indent=2))

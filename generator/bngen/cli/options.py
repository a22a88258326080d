"""Options that several commands share."""

from pathlib import Path

import click

from bngen.cli import completion

curve_name = click.argument("name", metavar="CURVE", shell_complete=completion.curves)
curves_file = click.option(
    "--curves",
    "curves_file",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A file of your own curves, in the format of curves.toml.",
)
u = click.option(
    "--u", metavar="EXPR", help="Define CURVE by its parameter, such as '-(2^62 + 2^55 + 1)'."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")

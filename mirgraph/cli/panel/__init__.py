"""`mirgraph panel`."""

import typer

from mirgraph.cli.panel.fitting import fit
from mirgraph.cli.panel.references import references
from mirgraph.cli.panel.saved import predict, report, share

app, panel = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(panel, name="panel", help="Fit a diagnostic or prognostic panel, validate it, and score new patients.")
for command in (fit, predict, report, share, references):
    panel.command()(command)

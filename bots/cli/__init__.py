"""The `bots` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys
from typing import Annotated

import typer

from bots.cli import approvals, db, report, run, sessions, setup, trigger, upkeep
from bots.cli.printing import say
from bots.shipped import shipped_modules
from core.errors import BotsError

app = typer.Typer(
    help="Put LLM workflows into Telegram and Slack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help shows a flag as if it took a value: `--json <bool>`.
)
app.add_typer(run.app)
app.add_typer(setup.app)
app.add_typer(upkeep.app)
app.add_typer(report.app)
app.add_typer(trigger.app)
app.add_typer(sessions.app, name="sessions")
app.add_typer(approvals.app, name="approvals")
app.add_typer(db.app, name="db")
for _name, _commands in shipped_modules("commands").items():
    app.add_typer(_commands.app, name=_name)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"bots {version('workflow-bots')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="bots")
    except BotsError as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)

"""The `bots` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from bots.cli import lab, run
from core.errors import BotsError

app = typer.Typer(
    help="Put LLM workflows into Telegram and Slack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(run.app)
app.add_typer(lab.app, name="lab")


def main() -> None:
    try:
        app(prog_name="bots")
    except BotsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)

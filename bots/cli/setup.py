"""`bots init` and `bots doctor`."""

import asyncio
import shutil
import sys
import textwrap
from typing import Annotated

import typer

from bots.cli.options import AsJson, Database, ModelSpec, Target, settings_with
from bots.cli.printing import print_json, say
from bots.server.live import Finding

app = typer.Typer()

_SHOWN = {"failed": "FAILED", "ask": "DO NOW"}


@app.command()
def init(
    starter: Annotated[
        bool, typer.Option("--starter", help="Also write a small bot of your own, with its test.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the files that a new project needs.

    They are bots.toml, .env, .gitignore and a Slack app manifest. Nothing is overwritten.
    """
    from bots.starter import write_files

    written = write_files(starter=starter)
    if as_json:
        return print_json([{"file": name, "written": new} for name, new in written.items()])
    for name, new in written.items():
        say(f"Wrote {name}" if new else f"Kept  {name}, which was already here")
    if not written[".gitignore"]:
        say("\nMake sure that .gitignore covers .env and *.db*.")
    if written.get("my_bot.py") and not written["bots.toml"]:
        say('\nFor `bots serve` to run the new bot, put bot = "my_bot.py" at the top of bots.toml.')
    if starter:
        say("\nTry the bot with `bots chat my_bot.py`.")
        say("To test it, run `pip install pytest`, and then `pytest`.")
    return say("\nNext: put your tokens in .env, then run `bots doctor` and `bots serve`.")


@app.command()
def doctor(
    target: Target = None,
    model: ModelSpec = None,
    as_json: AsJson = False,
    database: Database = None,
    live: Annotated[
        bool,
        typer.Option(
            "--live", help="Also try the model, a test card and a test message, with your help."
        ),
    ] = False,
    wait: Annotated[
        float, typer.Option(min=0.1, max=600, help="With --live, the seconds that a step may take.")
    ] = 60,
    port: Annotated[
        int | None, typer.Option(help="With --live, the running server's port, if not BOTS_PORT.")
    ] = None,
) -> None:
    """Check the set-up, and give each failure's fix.

    It checks the settings, channels, database, model and records. It posts nothing without
    --live, and is safe beside a running server. Exits with 1 on a failure.
    """
    from bots.cli.doctor import examine

    flags = {"bot": target, "model": model, "database": database, "port": port}
    findings: list[Finding] = []

    async def report(finding: Finding) -> None:
        if finding.status != "ask":
            findings.append(finding)
        if finding.status == "ask" or not as_json:
            say(_line(finding), err=as_json)

    async def check() -> None:
        for finding in await examine(**flags):
            await report(finding)
        if live:
            from bots.cli.live import try_everything

            say("\nLive test. Have your chat apps at hand.", err=as_json)
            failed = {finding.part for finding in findings if finding.status == "failed"}
            if "settings" in failed:
                return await report(Finding("live", "warning", "Not tried. Mend the settings."))
            await try_everything(settings_with(**flags), failed, wait, report)
        return None

    asyncio.run(check())
    failed = sum(finding.status == "failed" for finding in findings)
    if as_json:
        print_json([finding._asdict() for finding in findings])
    elif failed:
        say(f"\n{failed} to fix.")
    elif any(finding.status == "warning" for finding in findings):
        say("\nNothing failed, but read each warning.")
    else:
        say("\nEvery check passed.")
    raise typer.Exit(1 if failed else 0)


def _line(finding: Finding) -> str:
    """Columns of fixed widths, since live findings are printed as they come."""
    head = f"{_SHOWN.get(finding.status, finding.status):<9}{finding.part:<10}"
    lines = finding.text.splitlines()
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - len(head), 40)
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = [part for line in lines for part in wrapper.wrap(line)]
    return head + f"\n{' ' * len(head)}".join(lines)

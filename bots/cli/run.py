"""The commands that run or draw a bot."""

import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from bots.settings import Settings, read_settings
from bots.targets import load

app = typer.Typer()

Target = Annotated[
    str | None,
    typer.Argument(
        help="file.py:name, module:name, or a shipped bot. Default: `bot` in bots.toml, else lab.",
        show_default=False,
    ),
]
ModelSpec = Annotated[str | None, typer.Option(help="gemini:NAME, openai:NAME or form.")]


@app.command()
def serve(
    target: Target = None,
    model: ModelSpec = None,
    database: Annotated[str | None, typer.Option(help="A file or a postgresql:// URL.")] = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option(help="The port to listen on.")] = None,
) -> None:
    """Serve a bot on Telegram, Slack and the web page."""
    from bots import serve

    flags = {"bot": target, "model": model, "database": database, "host": host, "port": port}
    settings = read_settings(Settings, "", **flags)
    asyncio.run(serve.serve(load(settings.bot), settings))


@app.command()
def chat(
    target: Target = None,
    model: ModelSpec = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show every event.")] = False,
) -> None:
    """Talk to a bot here, as both the user and the staff. Also reads piped lines."""
    from bots import chat

    settings = read_settings(Settings, bot=target, model=model)
    with suppress(KeyboardInterrupt):
        if not asyncio.run(chat.chat(load(settings.bot), settings, trace=trace)):
            raise typer.Exit(1)


@app.command()
def graph(target: Target = None) -> None:
    """Print a bot's workflow as a Mermaid flowchart."""
    from core.drawing import draw, mermaid

    print(mermaid(draw(load(read_settings(Settings, bot=target).bot).root)))

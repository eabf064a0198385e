"""The commands that run a bot, draw it or show its texts."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated

import typer

from bots.cli.options import Database, ModelSpec, Target, settings_with
from bots.cli.printing import say

app = typer.Typer()


@app.command()
def serve(
    target: Target = None,
    model: ModelSpec = None,
    database: Database = None,
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option(help="The port to listen on.")] = None,
) -> None:
    """Serve a bot on Telegram, Slack and the web page."""
    from bots.server import eventloop

    eventloop.collect_garbage_rarely()

    from bots.cli.misspelt import misspelt
    from bots.server import serve
    from bots.targets import load

    settings = settings_with(bot=target, model=model, database=database, host=host, port=port)
    bot = load(settings.bot)
    for problem in misspelt():
        say(f"Warning: {problem}", err=True)
    eventloop.run(serve.serve(bot, settings))


@app.command()
def chat(
    target: Target = None,
    model: ModelSpec = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show every event.")] = False,
) -> None:
    """Talk to a bot here, as both the user and the staff. Also reads piped lines."""
    from bots.cli import chat
    from bots.targets import load

    settings = settings_with(bot=target, model=model)
    with suppress(KeyboardInterrupt):
        if not asyncio.run(chat.chat(load(settings.bot), settings, trace=trace)):
            raise typer.Exit(1)


@app.command()
def graph(target: Target = None) -> None:
    """Print a bot's workflow as a Mermaid flowchart."""
    from bots.targets import load
    from core.nodes.drawing import draw, mermaid

    print(mermaid(draw(load(settings_with(bot=target).bot).root)))


@app.command()
def texts(
    target: Target = None,
    language: Annotated[
        str | None, typer.Option(help="Such as es. Default: BOTS_LANGUAGE.")
    ] = None,
) -> None:
    """Print a bot's fixed texts and their keys, as a language file."""
    from bots.settings import read_texts, texts_of
    from bots.targets import load
    from core.texts import files

    settings = settings_with(bot=target, language=language)
    catalog = texts_of(load(settings.bot).texts, read_texts(), settings)
    chosen, fallback = files.language(catalog.default), files.language(files.FALLBACK)
    table = catalog.table(chosen.tag)
    sections = {
        "person": {key: text for key, text in table.items() if key not in catalog.staff_keys},
        "staff": {key: text for key, text in table.items() if key in catalog.staff_keys},
        "form": fallback.form | chosen.form,
    }
    quoted = json.JSONEncoder(ensure_ascii=False).encode  # TOML reads JSON's strings
    say(f"name = {quoted(chosen.name)}")
    for section, entries in sections.items():
        say(f"\n[{section}]")
        for key, text in entries.items():
            say(f"{key if key.isascii() and key.isidentifier() else quoted(key)} = {quoted(text)}")

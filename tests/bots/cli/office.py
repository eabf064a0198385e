"""The `bots` command in this process, and a small bot for it to look after."""

import asyncio
import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

from typer.testing import CliRunner

from bots import Approval, Event, FunctionTool, Workflow
from bots.cli import app
from bots.testing import Chat
from core.errors import BotsError

NAME = "Zebulon Quixote"


async def command(*arguments, input=None):
    """Run in a thread, so that fakes and runtimes on this loop go on working."""
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments, input=input)
    error = result.exception
    if error and not isinstance(error, BotsError | SystemExit):
        raise error
    err = result.stderr + (str(error) if isinstance(error, BotsError) else "")
    return SimpleNamespace(code=result.exit_code, out=result.stdout, err=err)


async def read(*arguments):
    result = await command(*arguments, "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)


async def first(what):
    return (await read(what, "list"))[0]["id"]


async def served(chat, *arguments):
    """Run a command while the chat's runtime sweeps, as a server's does."""
    task = asyncio.create_task(command(*arguments))
    while not task.done():
        await chat.advance()
        await asyncio.wait([task], timeout=0.02)
    await chat.advance()
    return task.result()


def gated(**approval):
    """Asks staff before releasing whatever the person wrote."""

    def note(ctx):
        return Event(output={"words": ctx.message}, state={"words": ctx.message})

    def release(words: str) -> str:
        return f"Released {words}"

    def tell(node_input):
        return Event(message=node_input)

    def refuse():
        return Event(message="Refused.")

    gate = FunctionTool(release, require_confirmation=Approval(**{"reference": "R-17"} | approval))
    edges = [("START", note, gate), (gate, {"approved": tell, "denied": refuse})]
    return Workflow(name="gate", edges=edges)


bot = gated()


def desk(root=bot, **settings):
    return Chat(root, database="bots.db", **settings)


async def left_waiting(words=NAME, root=bot, **settings):
    """Leave a request open, and no server running."""
    async with desk(root, **settings) as chat:
        await chat.say(words)
    return chat


def on_disk():
    """The bytes of the database and its WAL. Closing them here would drop SQLite's locks."""
    files = [str(path) for path in Path().glob("bots.db*")]
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout

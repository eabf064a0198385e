"""What the engine's tests build their bots from, and how they look at a run."""

import asyncio

from bots import Event, FunctionNode, FunctionTool, Workflow
from bots.testing import Chat, ScriptedModel
from tests.waiting import until


def flow(*edges, **options):
    return Workflow(name="flow", edges=list(edges), **options)


def step(name, **fields):
    """A node that emits one fixed event."""

    async def emit():
        return Event(**fields)

    return FunctionNode(emit, name=name)


def says(name):
    """A node whose message and output are its name."""
    return step(name, message=name, output=name)


def echo(node_input):
    return node_input


def fails(name, after=None):
    async def fail():
        if after:
            await after.wait()
        raise ValueError(name)

    return FunctionNode(fail, name=name)


def paying(**options):
    """A tool named `pay`, and the list of amounts that it has really been run with."""
    paid = []

    def pay(amount: int):
        paid.append(amount)
        return f"paid {amount}"

    return FunctionTool(pay, **options), paid


class Gate:
    """A place where a node waits until the test lets it through."""

    def __init__(self):
        self.reached = asyncio.Event()
        self.opened = asyncio.Event()

    async def wait(self):
        self.reached.set()
        await self.opened.wait()

    async def open_during_restart(self, chat):
        """Restart, and let the node through once the old server is waiting for it."""
        [owner] = chat._runtime._loaded.values()
        restarting = asyncio.create_task(chat.restart())
        await until(lambda: owner._journal._saves_ended)
        self.opened.set()
        await restarting


async def talk(bot, *messages, model=None, **settings):
    """The chat after these messages, or after "go"."""
    async with Chat(bot, model=model or ScriptedModel(), **settings) as chat:
        for message in messages or ["go"]:
            await chat.say(message)
    return chat


async def all_write(chat, texts):
    """Each text is a different person's, and they all write at once."""
    people = enumerate(texts)
    await asyncio.gather(*(chat.say(text, user=f"u{n}", wait=False) for n, text in people))
    await chat.advance()


def of_kind(chat, kind):
    return [event for event in chat.events if event.kind == kind]


def output(chat):
    """The output of the latest run to complete."""
    return of_kind(chat, "completed")[-1].output


def asked(model, agent):
    return [request for request in model.requests if request.agent == agent]


def seen(request):
    return "\n".join(turn.text for turn in request.history)


def dialogue(request):
    return [(turn.role, turn.text) for turn in request.history]


def responses(request):
    """The results that the model has just been given."""
    turn = [turn for turn in request.history if turn.role == "tool"][-1]
    return [result.response for result in turn.results]

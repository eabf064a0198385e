"""A bot that can be paused in every kind of node, and the stored sessions that are.

`python -m tests.core.runtime.everything_bot FILE` writes them. A released file is never rewritten
and this bot's nodes never change: later versions have to open them and finish each session.
"""

import asyncio
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel

from bots import (
    Agent,
    AgentTool,
    Approval,
    Attachment,
    Bot,
    ConditionalAgent,
    Event,
    FromUser,
    FunctionNode,
    FunctionTool,
    Join,
    LlmConditionalAgent,
    LoopAgent,
    Map,
    McpToolset,
    ParallelAgent,
    Retry,
    SequentialAgent,
    Workflow,
    adk,
)
from bots.testing import Chat, ScriptedModel, call, finish, outage

BEGAN = 1_798_000_000.0


def pay():
    return "paid"


def sign():
    return "signed"


SIGN = FunctionTool(sign, require_confirmation=True)


def items():
    return ["a", "b"]


async def confirm(ctx, node_input: str):
    return f"{node_input}:{ctx.ask(f'Keep {node_input}?', bool)}"


def count(ctx):
    return ctx.ask("How many?", int)


def shaky(ctx):
    if ctx.now.timestamp() < BEGAN + 5:
        raise ConnectionError
    return "steady"


def task(name):
    return Agent(name=name, mode="task")


def gated(name, **approval):
    return Agent(name=name, tools=[FunctionTool(pay, require_confirmation=Approval(**approval))])


def fan():
    left, right, both = task("left"), gated("right"), Join("both")
    return [("START", (left, right), both)]


# A case's node, and the inputs that finish it after "go" has paused it.
CASES = {
    "task": (lambda: task("asker"), ["blue"]),
    "approval": (lambda: gated("payer", quorum=2), ["Approve", "Approve"]),
    "user_approval": (lambda: gated("payer", by="user"), ["Approve"]),
    "question": (lambda: count, ["3"]),
    "tool": (lambda: Workflow(name="desk", edges=[("START", SIGN)]), ["Approve"]),
    "retry": (lambda: FunctionNode(shaky, retry=Retry(delay=10)), []),
    "outage": (lambda: Agent(name="unlucky"), []),
    "graph": (lambda: Workflow(name="fan", edges=fan()), ["Approve", "blue"]),
    "parallel": (
        lambda: ParallelAgent(
            name="sides", sub_agents=[task("one"), task("two"), gated("three")], shared_state=True
        ),
        ["blue", "Approve", "blue"],
    ),
    "loop": (
        lambda: LoopAgent(name="laps", sub_agents=[task("asker")], max_iterations=2),
        ["blue", "blue"],
    ),
    "map": (
        lambda: SequentialAgent(name="listed", sub_agents=[items, Map(name="each", node=confirm)]),
        ["Yes", "No"],
    ),
    "conditional": (
        lambda: ConditionalAgent(name="rule", condition=lambda ctx: True, if_agent=task("asker")),
        ["blue"],
    ),
    "router": (
        lambda: LlmConditionalAgent(name="router", instruction="Pick.", routes={"x": gated("x")}),
        ["Approve"],
    ),
}

PHOTO = Attachment(data=b"\x89PNG\r\n\x1a\n\xff\0", name="photo.png")


def remember(ctx):
    ctx.state["user:colour"], ctx.state["app:count"], ctx.state["temp:lap"] = "blue", 1, 2
    ctx.identify("Ann", reference="7")
    ctx.schedule("remind", at=2, data="Reminder", key="one")
    return ctx.attachments[0]


def remind(node_input: str):
    return Event(message=node_input)


def recall(ctx):
    ctx.sleep(5)
    return [ctx.state[key] for key in ("user:colour", "app:count", "temp:lap")]


def collect(ctx):
    return ctx.wait_for("paid")


async def reread(ctx, node_input: Attachment):
    ctx.ask("Ready?", bool)
    return await node_input.read() == await PHOTO.read() or None


CHILDREN = [task("asker"), gated("payer"), FunctionNode(items)]


async def gather(ctx):
    return await asyncio.gather(*map(ctx.run_node, CHILDREN))


class Colour(BaseModel):
    result: Annotated[str, FromUser]


def survey():
    yield adk.RequestInput(interrupt_id="colour", message="Which colour?")
    yield adk.RequestInput(interrupt_id="sure", message="Sure?", response_schema=bool)


def buyer():
    shop = McpToolset(
        name="shop",
        command=sys.executable,
        args=["-c", "from tests.fakes.shop import Shop; Shop().mcp.run()"],
        env={"PYTHONPATH": str(Path(__file__).parents[3])},
    )
    return Agent(name="buyer", tools=[shop])


# Those that schema 2 added. What pauses them is a spoken "blue", with a photo.
LATER_CASES = {
    "sleep": (lambda: SequentialAgent(name="night", sub_agents=[remember, recall]), []),
    "trigger": (lambda: collect, ["trigger paid"]),
    "file": (lambda: SequentialAgent(name="kept", sub_agents=[remember, reread]), ["Yes"]),
    "read_back": (lambda: Agent(name="hearer", mode="task", output_schema=Colour), ["Yes"]),
    "transfer": (lambda: Agent(name="front", sub_agents=[gated("payer")]), ["Approve"]),
    "agent_tool": (lambda: Agent(name="boss", tools=[AgentTool(gated("payer"))]), ["Approve"]),
    "run_node": (lambda: gather, ["Approve", "blue"]),
    "request_input": (lambda: adk.node(survey), ["blue", "Yes"]),
    "mcp": (buyer, ["Approve"]),
}
CASES_BY_SCHEMA = {1: CASES, 2: CASES | LATER_CASES}
ALL_CASES = CASES_BY_SCHEMA[2]


def end(node_input):
    return Event(message=f"The end: {node_input}")


def bot(case):
    root = SequentialAgent(name=case, sub_agents=[ALL_CASES[case][0](), end])
    return root if case in CASES else Bot(root, on={"remind": remind}, accepts=["image/*"])


class Brain(ScriptedModel):
    def __init__(self, down=False):
        super().__init__()
        self._down = down

    async def generate(self, request):
        self._replies = [self._reply(request)]
        return await super().generate(request)

    def _reply(self, request):
        last = request.history[-1]
        if request.labels:
            return request.labels[0]
        if request.mode == "task":
            is_told = last.text == "blue" or request.agent == "hearer"
            return finish(result="blue") if is_told else "Which colour?"
        if request.agent == "front":
            return call("transfer_to_agent", agent_name="payer")
        if request.agent == "boss" and not last.results:
            return call("payer", request="Pay.")
        if request.agent == "buyer" and not last.results:
            return call("sell", item="tea")
        if request.tools:
            return last.results[0].response["output"] if last.results else call("pay")
        return outage() if self._down else "lucky"


def chat(case, database, **options):
    made = Chat(bot(case), database=database, **options)
    made._now = BEGAN
    return made


async def pause(chat, case):
    await (chat.say("go") if case in CASES else chat.say("blue", heard=True, attachments=[PHOTO]))


async def write(destination):
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder) / "paused.db"
        for case in ALL_CASES:
            async with chat(case, database, model=Brain(down=True)) as paused:
                await pause(paused, case)
        with closing(sqlite3.connect(database)) as db:
            marks = [
                f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};"
                for name in ("application_id", "user_version")
            ]
            Path(destination).write_text("\n".join([*db.iterdump(), *marks]) + "\n")


if __name__ == "__main__":
    asyncio.run(write(sys.argv[1]))

"""The bots that are measured besides the lab: the peers' check-in, and some for special needs."""

import asyncio
import time
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel, Field

from bots import DEFAULT_ROUTE, Agent, Approval, Bot, Context, Event, FunctionTool, Workflow
from tests.benchmarks import work

STALLS = Path("stalls")
TICK_SECONDS = 0.001
PROMISE = "I'll remind you."


@asynccontextmanager
async def watch_loop(alert):
    """Note the length of every gap in the event loop's service, by the clock and in its own CPU."""

    async def keep_watch(file):
        while True:
            began, cpu = time.perf_counter(), time.thread_time()
            await asyncio.sleep(TICK_SECONDS)
            if (gap := time.perf_counter() - began) > 2 * TICK_SECONDS:
                print(gap, time.thread_time() - cpu, file=file, flush=True)

    with STALLS.open("a") as file:
        watching = asyncio.create_task(keep_watch(file))
        yield
        watching.cancel()


async def read(characters: int):
    """Read a document."""
    return "word " * (characters // 5)


async def query(rows: int):
    """List orders."""
    return [{"id": row, "test": "Lipid Panel", "open": True} for row in range(rows)]


async def keep(value: dict, ctx: Context):
    """Keep a value."""
    ctx.state["kept"] = value


def hang(number: int):
    """Wait for a system that does not answer."""
    time.sleep(5)


async def pay():
    """Pay for an order."""
    return "paid"


def promise(ctx: Context):
    ctx.schedule("remind", at=ctx.now + timedelta(days=7), key="visit")
    return Event(message=PROMISE)


def remind():
    return Event(message="Your visit is tomorrow.")


class Identity(BaseModel):
    name: str = Field(description="Your full name.")
    phone_number: str = Field(description="Your phone number.")


async def check_identity(node_input: Identity):
    patient = [node_input.name, node_input.phone_number]
    if tuple(patient) not in work.RECORDS:
        return Event(message=work.NO_MATCH, route="retry")
    welcome = work.WELCOME.format(name=node_input.name)
    return Event(message=welcome, output=node_input.model_dump(), state={"patient": patient})


async def find_orders(ctx: Context) -> str:
    """Get the identified patient's open lab orders, and how to prepare for each."""
    return work.RECORDS[tuple(ctx.state["patient"])]


def plain():
    """The check-in as the peers have it. `on_adk.py` has the same graph, node for node."""
    intake = Agent(name="intake", mode="task", instruction=work.INTAKE, output_schema=Identity)
    tool = FunctionTool(find_orders, require_confirmation=Approval(title=work.CARD))
    instruct = Agent(name="instruct", instruction=work.INSTRUCT, tools=[tool])
    routes = {"retry": intake, DEFAULT_ROUTE: instruct}
    edges = [("START", intake, check_identity), (check_identity, routes)]
    return Bot(Workflow(name="lab", edges=edges))


def receipt(ctx: Context):
    return Event(message=f"Received {sum(file.size for file in ctx.attachments)} bytes.")


def troubled():
    agent = Agent(name="troubled", mode="chat", tools=[read, query, keep, hang])
    return Bot(agent, emergencies=["chest pain"], lifespan=watch_loop)


def paying():
    tool = FunctionTool(pay, require_confirmation=Approval(title="Pay?"))
    return Bot(Agent(name="paying", tools=[tool]))


def reminding():
    reminder = Workflow(name="reminder", edges=[("START", remind)])
    return Bot(Workflow(name="reminding", edges=[("START", promise)]), on={"remind": reminder})


def receiving():
    return Bot(Workflow(name="receiving", edges=[("START", receipt)]), accepts=["application/pdf"])

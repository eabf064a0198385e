"""A small bot with a question and a gated tool, for tests of what surrounds a workflow."""

import asyncio

from bots import Agent, Approval, Bot, FunctionTool, Workflow
from bots.testing import Chat, ScriptedModel, call, finish


class Desk:
    """Asks for a room, then books it with approval. `booked` lists the tool's runs."""

    def __init__(self, **approval):
        self.booked = []
        self.thinking = asyncio.Event()
        self.may_answer = asyncio.Event()
        self.may_answer.set()

        async def reserve(ctx):
            self.booked.append(ctx.state["room"])
            return f"Booked {ctx.state['room']}."

        gate = Approval(**{"title": "Book {room}?", "reference": "R1"} | approval)
        ask = Agent(name="ask", mode="task", output_key="room")
        book = Agent(name="book", tools=[FunctionTool(reserve, require_confirmation=gate)])
        root = Workflow(name="desk", edges=[("START", ask, book)])
        self.bot = Bot(root, emergencies=["chest pain", "can't breathe"])
        self.model = ScriptedModel(ask=self._ask, book=self._book)

    def chat(self, **settings):
        return Chat(self.bot, model=self.model, **settings)

    async def _ask(self, request):
        self.thinking.set()
        await self.may_answer.wait()
        said = request.history[-1].text
        return finish(result=said) if said.startswith("room") else "Which room?"

    def _book(self, request):
        for turn in request.history:
            for result in turn.results:
                return result.response.get("output") or result.response["error"]
        return call("reserve")

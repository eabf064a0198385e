"""A model that falls silent just after staff have approved its tool."""

from bots import Agent, FunctionTool
from bots.testing import Chat, call
from core.texts import TEXTS


async def test_three_empty_replies_after_an_approved_tool_say_what_was_done(server, connect):
    booked = []

    def book_room():
        booked.append("room")
        return "booked"

    agent = Agent(name="a", tools=[FunctionTool(book_room, require_confirmation=True)])
    server.script += [call("book_room"), "", "", ""]
    async with Chat(agent, model=connect(server), raise_errors=False) as chat:
        await chat.say("A room, please")
        await chat.restart()
        [notice] = await chat.press("Approve")
    assert notice.startswith(TEXTS["failed_after_tools"].format(done="book room"))
    assert (booked, len(server.requests)) == (["room"], 4)
    assert "ModelMalformed" in chat.cards[-1].title

import enum
import sys
import threading
from datetime import date
from typing import Literal

import pytest
from pydantic import BaseModel

from bots import Agent, Event, ParallelAgent, RunError
from bots.testing import Chat, ScriptedModel, call
from tests.core.parts import Gate, echo, flow, of_kind, output, says, step, talk


class Point(BaseModel):
    x: int


def plain():
    return Event(message="hi", output=1)


async def coroutine():
    return Event(message="hi", output=1)


def generator():
    yield Event(message="hi")
    yield 1


def generator_that_returns():
    yield Event(message="hi")
    return 1


async def async_generator():
    yield Event(message="hi")
    yield 1


@pytest.mark.parametrize(
    "function", [plain, coroutine, generator, generator_that_returns, async_generator]
)
async def test_every_kind_of_function_is_a_node(function):
    chat = await talk(flow(("START", function)))
    assert (chat.messages, output(chat)) == (["hi"], 1)


async def test_sync_code_does_not_block_the_event_loop():
    both = threading.Barrier(2, timeout=10)

    def function():
        return both.wait()

    def generator():
        yield both.wait()

    chat = await talk(ParallelAgent(name="both", sub_agents=[function, generator]))
    assert sorted(output(chat).values()) == [0, 1]


async def test_parameters_come_from_the_input_the_context_the_state_and_defaults():
    got = []

    def take_context(ctx):
        got.append(ctx.message)

    def take_all(node_input: Point, day: date, kept=1, missing="default"):
        got.extend([node_input, day, kept, missing])

    give = step("give", output={"x": "3"}, state={"day": date(2030, 1, 2), "kept": 2})
    await talk(flow(("START", give, take_all, take_context)), "hello")
    assert got == [Point(x=3), date(2030, 1, 2), 2, "default", "hello"]


async def test_a_parameter_with_no_source_fails_by_name():
    def greet(city):
        return city

    with pytest.raises(RunError, match="greet needs 'city', which is not in the state"):
        await talk(flow(("START", greet)))


async def test_an_input_that_does_not_fit_its_annotation_fails_by_field():
    def plot(node_input: Point):
        return node_input

    with pytest.raises(RunError, match=r"node_input of plot does not fit.* x: "):
        await talk(flow(("START", step("give", output={"x": "zz"}), plot)))


async def test_messages_reach_the_user_and_outputs_alone_do_not():
    first = step("first", message="shown", output="hidden", route="on", state={"k": 1})
    chat = await talk(flow(("START", first, {"on": echo})))
    assert (chat.messages, chat.state, output(chat)) == (["shown"], {"k": 1}, "hidden")


async def test_a_run_that_says_nothing_still_answers():
    assert (await talk(flow(("START", echo)))).messages == ["Done."]


async def test_a_second_output_is_an_error():
    def twice():
        yield 1
        yield 2

    with pytest.raises(RunError, match="twice gave a second output"):
        await talk(flow(("START", twice)))


async def test_the_last_route_wins_once_the_function_has_ended():
    def waver():
        yield Event(message="one", route="a")
        yield Event(route="b")
        yield Event(message="two")

    chat = await talk(flow(("START", waver, {"a": says("a"), "b": says("b")})))
    assert chat.messages == ["one", "two", "b"]


async def test_an_output_that_is_not_json_fails_naming_the_node():
    with pytest.raises(RunError, match="The output of odd cannot be stored as JSON"):
        await talk(flow(("START", step("odd", output=object()))))


async def test_a_function_that_exits_fails_only_its_run():
    def leave():
        sys.exit(1)

    with pytest.raises(RunError, match="SystemExit"):
        await talk(flow(("START", leave)))


async def test_an_error_whose_text_is_not_valid_unicode_is_still_recorded():
    def bad():
        raise ValueError("\ud800")

    chat = await talk(flow(("START", bad)), raise_errors=False)
    assert [event.author for event in of_kind(chat, "error")] == ["bad"]


async def test_state_changes_are_dropped_when_the_step_fails():
    def change(ctx):
        del ctx.state["old"]
        ctx.state["list"].append(2)
        if ctx.message == "fail":
            raise ValueError

    bot = flow(("START", step("fill", state={"old": 1, "list": [1]}), change))
    assert (await talk(bot, "fail", raise_errors=False)).state == {"old": 1, "list": [1]}
    assert (await talk(bot)).state == {"list": [1, 2]}


async def test_a_function_that_is_cut_off_reruns_without_repeating_its_messages():
    gate, starts = Gate(), []

    async def work():
        starts.append(1)
        yield Event(message="started")
        if len(starts) == 1:
            await gate.wait()
        yield Event(message="finished")

    async with Chat(flow(("START", work))) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        await chat.restart()
    assert (chat.messages, len(starts)) == (["started", "finished"], 2)


class Size(enum.Enum):
    SMALL = "Small"
    LARGE = "Large"


def asking(type):
    got = []

    def ask(ctx):
        got.append(ctx.ask("Which?", type))

    return flow(("START", ask)), got


@pytest.mark.parametrize(
    ("type", "buttons", "value"),
    [
        (bool, ["Yes", "No"], False),
        (["red", "green"], ["red", "green"], "green"),
        (Literal[1, 2], ["1", "2"], 2),
        (Size, ["Small", "Large"], Size.LARGE),
    ],
)
@pytest.mark.parametrize("typed", [False, True])
async def test_a_choice_is_shown_as_buttons_and_may_be_pressed_or_typed(
    type, buttons, value, typed
):
    bot, got = asking(type)
    async with Chat(bot) as chat:
        await chat.say("go")
        (card,) = chat.cards
        assert (card.to, card.title, card.buttons) == ("user", "Which?", buttons)
        await (chat.say(f"{buttons[1].upper()}!") if typed else chat.press(buttons[1]))
    assert (got, card.buttons) == ([value], [])


@pytest.mark.parametrize(
    ("type", "right", "value"), [(int, " 42 ", 42), (date, "2030-01-02", date(2030, 1, 2))]
)
async def test_a_typed_answer_is_converted_or_asked_for_again(type, right, value):
    bot, got = asking(type)
    async with Chat(bot) as chat:
        assert await chat.say("go") == ["Which?"]
        (again,) = await chat.say("no idea")
        assert again.startswith("Sorry, I couldn't use that answer.")
        assert again.endswith("Which?")
        await chat.say(right)
    assert got == [value]


async def test_an_old_button_cannot_answer_a_new_question():
    bot, got = asking(["red", "green"])
    async with Chat(bot) as chat:
        await chat.say("go")
        await chat.say("blue")
        await chat.press("red", card=chat.cards[0])
        assert not got
        await chat.press("green")
    assert got == ["green"]


async def test_several_questions_survive_restarts_and_repeat_no_message():
    def survey(ctx):
        yield Event(message="Welcome.")
        name = ctx.ask("Name?")
        yield Event(message=f"Hello, {name}.")
        yield [name, ctx.ask("Age?", int)]

    async with Chat(flow(("START", survey))) as chat:
        for text in ("go", "Ann", "30"):
            await chat.say(text)
            await chat.restart()
    assert chat.messages[:4] == ["Welcome.", "Name?", "Hello, Ann.", "Age?"]
    assert output(chat) == ["Ann", 30]


async def test_an_earlier_choice_that_is_no_longer_offered_is_asked_for_again():
    free = ["9:00", "10:00"]

    def book(ctx):
        return [ctx.ask("When?", free), ctx.ask("Name?")]

    async with Chat(flow(("START", book))) as chat:
        await chat.say("go")
        await chat.press("9:00")
        free.remove("9:00")
        await chat.say("Ann")
        assert await chat.press("10:00") == ["Name?"]
        await chat.say("Ann")
    assert output(chat) == ["10:00", "Ann"]


@pytest.mark.parametrize(
    ("type", "why"), [([], "no choices"), (list(range(21)), "over 20"), (Point, "task agent")]
)
async def test_a_question_that_cannot_be_put_is_an_error(type, why):
    with pytest.raises(RunError, match=why):
        await talk(asking(type)[0])


async def test_a_tool_cannot_ask_because_it_would_run_twice():
    def nosy(ctx):
        return ctx.ask("Sure?")

    with pytest.raises(RunError, match=r"Only a function node can ctx\.ask"):
        await talk(Agent(name="agent", tools=[nosy]), model=ScriptedModel(call("nosy")))

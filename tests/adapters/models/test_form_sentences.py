"""What the form reads out of ordinary sentences."""

import sys
from dataclasses import replace
from datetime import date, time
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from adapters.models.form import Form
from adapters.models.form.dialogue import next_step
from core.model import HistoryEntry, ModelRequest, ToolSpec
from core.texts.files import shipped
from tests.adapters.models.talk import Identity, Talk, task

NAME, PHONE = "What is your full name?", "What is your phone number?"


class Patient(Identity):
    date_of_birth: str = Field(description="Your date of birth.")


class Anything(BaseModel):
    name: str | None = None
    email: str | None = None
    phone: str | None = None
    day: date | None = None
    at: time | None = None
    guests: int | None = None
    age: int | None = None
    budget: float | None = None
    size: Literal["small", "large", "extra_large"] | None = None
    extras: list[Literal["wifi", "lunch"]] = []
    fasting: bool | None = None
    room: str | None = None


@pytest.mark.parametrize(
    ("text", "name", "phone"),
    [
        ("Hi, I am Jane Doe, my phone number is 555-1234.", "Jane Doe", "555-1234"),
        ("My name is John Doe, and my number is 123-456-7890.", "John Doe", "123-456-7890"),
        ("hi im jane doe and my number is 5551234", "jane doe", "5551234"),
        ("HELLO THIS IS JANE DOE PHONE 555 1234", "JANE DOE", "555 1234"),
        ("Jane Doe 555-1234", "Jane Doe", "555-1234"),
        ("555.1234, jane doe", "jane doe", "555.1234"),
        ("Name: Jane Doe\nPhone: (415) 555-1234", "Jane Doe", "(415) 555-1234"),
        ("name jane doe phone 555-1234", "jane doe", "555-1234"),
        ("Jane Doe here (555-1234)", "Jane Doe", "555-1234"),
        (
            "Good morning! It’s Mary-Jane O’Neil. +44 20 7946 0958",
            "Mary-Jane O’Neil",
            "+44 20 7946 0958",
        ),
        ("I'm here for tests. I'm Dr. Jane Q. Doe. Call me on 555-1234", "Jane Q. Doe", "555-1234"),
        ("my name's ludwig van der berg, +31 6 12345678", "ludwig van der berg", "+31 6 12345678"),
        ("I am Will Smith calling about labs, 555-1234", "Will Smith", "555-1234"),
        ("my name is jane doe can you help? 555-1234", "jane doe", "555-1234"),
        ("I'm José García-López, tel. 01.23.45.67.89", "José García-López", "01.23.45.67.89"),
        ("меня зовут Иван Петров, +7 (912) 345-67-89", "Иван Петров", "+7 (912) 345-67-89"),
        ("我叫王小明，电话13812345678", "王小明", "13812345678"),
        ("my name is प्रिया शर्मा, 98765 43210", "प्रिया शर्मा", "98765 43210"),
        ("I am Jane Doe 😊 it's 555-1235, not 555-1234", "Jane Doe", "555-1235"),
        ("I'm Jane Doe, 555-1234, no wait, 555-1235", "Jane Doe", "555-1235"),
        ("I'm Jane Doe, born 1985-03-12, 555-1234 2 tests", "Jane Doe", "555-1234"),
        ("My doctor's name is Al Ray. I'm Jane Doe, 555-1234", "Jane Doe", "555-1234"),
        ("I'm Jane Doe and I'm Catholic, 555-1234", "Jane Doe", "555-1234"),
    ],
)
async def test_a_name_and_a_phone_as_typed(text, name, phone):
    assert await Talk(Form(), task(Identity)).say(text) == {"name": name, "phone_number": phone}


@pytest.mark.parametrize(
    "text",
    [
        *("I'm here for my blood work.", "hello", "Good Morning", "I AM HERE FOR MY RESULTS"),
        *("i'm feeling dizzy", "I am diabetic", "this is urgent", "I'm not sure", "im so hungover"),
        *("it's about my lipid panel", "Lipid Panel?", "what is your name?", "I'm Jane", "👍", ""),
        *("I'm Jane's husband", "i am severely anemic", "my number is 555-1234", "/start"),
        *("blood work please, 555-1234", "I'm having chest pain", "I am a new patient"),
    ],
)
async def test_no_name_is_invented(text):
    assert await Talk(Form(), task(Identity)).say(text) in (NAME, shipped("en").form["who"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *((name, name) for name in ("jane doe", "王小明", "محمد علي", "Anh Do", "will smith")),
        *((name, name) for name in ("Doe, Jane", "J. R. Smith", "May Day", "Nguyễn Văn An")),
        ("Sure, it's jane doe.", "jane doe"),
        ("ok Jane Doe thanks", "Jane Doe"),
        ("Mrs. Jane Doe", "Jane Doe"),
        ("Jane Doe is my name", "Jane Doe"),
        ("Mary Early", "Mary Early"),
        ('"Jane Doe"', "Jane Doe"),
        *((text, None) for text in ("why do you need it?", "I don't know", "no", "12")),
        *((text, None) for text in ("lipid panel?", "can you help me", "cholesterol test")),
        *((text, None) for text in ("I don't want a test", "hello, I need my test results", "?")),
        *((text, None) for text in ("I have blood", "tengo sangre")),
        *((text, None) for text in ("no quiero una prueba", "не хочу сдавать кровь", "我不想验血")),
    ],
)
async def test_a_bare_answer(text, name):
    answer = await Talk(Form(), task(Identity)).say("555-1234", text)
    if name:
        assert answer == {"name": name, "phone_number": "555-1234"}
    else:
        assert answer.startswith("Sorry, I") and answer.endswith(NAME)


PLEASANTRIES = [
    *("hello", "good morning", "thank you", "Thank you very much!", "ok, thanks", "👍", "yes"),
    *("I'm here for my blood work.", "Hi there, I need to get a blood test done please"),
    *("I'd like to check in", "I have an appointment", "here for labs"),
    *("Buenas tardes", "quiero hacerme una prueba", "sí", "¡Hola! Muchas gracias", "de acuerdo"),
    *("Buenos días, vengo a hacerme unos análisis de sangre", "necesito un análisis"),
    *("Добрый день", "да", "Большое спасибо", "Здравствуйте, я хочу сдать анализы", "хорошо"),
    *("мне нужно сдать кровь", "я пришла на анализы"),
    *("你好", "好的，谢谢你", "您好我想做检查", "我是来抽血的", "我要验血"),
    *("hello again", "great, thanks", "one moment please", "alright", "no problem", "🙏"),
    *("un momento", "perfecto, gracias", "está bien", "ладно", "минутку", "ок", "понятно"),
    *("稍等", "明白了", "麻烦你了"),
    *("Hi, how are you?", "how's it going", "Hola, ¿cómo está usted?", "¿qué tal?"),
    *("Здравствуйте, как дела?", "你好吗？", "最近怎么样"),
]


@pytest.mark.parametrize("text", PLEASANTRIES)
@pytest.mark.parametrize(("given", "question"), [("555-1234", NAME), ("I'm Jane Doe", PHONE)])
async def test_a_pleasantry_gets_the_question_again_and_then_a_way_out(text, given, question):
    talk = Talk(Form(), task(Identity))
    assert await talk.say(given, text) == question
    for _ in range(2):
        assert await talk.say(text) == f"{shipped('en').say('way_out', prefix='/')} {question}"


@pytest.mark.parametrize(
    ("text", "buttons"),
    [
        ("I'm Rita Cole, my husband Sam needs his tests", ["Rita Cole", "Sam"]),
        ("I'm Rita Cole and my son Tom gets tested today", ["Rita Cole", "Tom"]),
        ("Soy Rosa Díaz, mi esposo Luis necesita sus análisis", ["Rosa Díaz", "Luis"]),
        ("Меня зовут Анна Петрова, мой муж Иван сдаёт анализы", ["Анна Петрова", "Иван"]),
        ("我叫王丽，我老公张伟要验血", ["王丽", "张伟"]),
        ("I'm Rita Cole, my husband sent me", ["Rita Cole"]),
    ],
)
def test_everyone_who_is_named_gets_a_button(text, buttons):
    history = [HistoryEntry("user", f"{text}, 555-1234")]
    assert next_step(replace(task(Identity), history=history)).suggestions == buttons


async def test_a_surname_may_be_a_pleasantry():
    talk = Talk(Form(), task(Identity))
    assert (await talk.say("555-1234", "Rosa", "Vale"))["name"] == "Rosa Vale"


async def test_choosing_a_first_name_asks_for_the_rest_with_no_buttons():
    talk = Talk(Form(), task(Identity))
    await talk.say("I'm Rita Cole, my husband Sam needs his tests, 555-1234")
    history = [*talk.history, HistoryEntry("user", "Sam")]
    assert not next_step(replace(task(Identity), history=history)).suggestions
    assert (await talk.say("Sam", "Cole"))["name"] == "Sam Cole"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mail me at Jo.B+x@mail.example.co.uk.", {"email": "Jo.B+x@mail.example.co.uk"}),
        ("on 25/03/2027 at 3:30pm", {"day": "2027-03-25", "at": "15:30:00"}),
        ("03/25/2027, 9 AM", {"day": "2027-03-25", "at": "09:00:00"}),
        ("the 1st of MARCH, 2027", {"day": "2027-03-01"}),
        ("Friday, Sept. 3rd 2027", {"day": "2027-09-03"}),
        ("4.4.2027", {"day": "2027-04-04"}),
        ("three guests, budget is $1,250.50", {"guests": 3, "budget": 1250.5}),
        ("I'm twenty-one years old, 2 guests", {"age": 21, "guests": 2}),
        ("I saw 3 dogs", {}),
        ("an EXTRA LARGE one", {"size": "extra_large"}),
        ("not large, small", {"size": "small"}),
        ("lunch and WiFi please", {"extras": ["lunch", "wifi"]}),
        ("wifi but no lunch", {"extras": ["wifi"]}),
        ("I'm fasting", {"fasting": True}),
        ("i am not fasting", {"fasting": False}),
        ("what does fasting mean", {}),
        (
            "Room: Atlas 2, guests: 4, fasting: no",
            {"room": "Atlas 2", "guests": 4, "fasting": False},
        ),
    ],
)
async def test_other_values(text, expected):
    assert await Talk(Form(), task(Anything)).say(text) == expected


@pytest.mark.parametrize(
    "typed", ["03/04/1985", "12 march 1985", "1985-03-12", "3/4/85", "12 03 1985"]
)
async def test_a_date_in_a_string_field_stays_as_typed(typed):
    answer = await Talk(Form(), task(Patient)).say(f"Jane Doe, 555-1234, {typed}")
    assert answer == {"name": "Jane Doe", "phone_number": "555-1234", "date_of_birth": typed}


@pytest.mark.parametrize("aside", ["I need it today", "booked for 3 May 2027", "born 31/02/1985"])
async def test_not_every_date_is_a_birth_date(aside):
    answer = await Talk(Form(), task(Patient)).say(f"I'm Jane Doe, 555-1234, {aside}")
    assert answer.endswith("What is your date of birth?")


@pytest.mark.parametrize(("text", "taken"), [("mai her", True), ("i don't know", False)])
async def test_a_name_made_of_everyday_words_is_taken_the_second_time(text, taken):
    talk = Talk(Form(), task(Identity))
    reply = await talk.say("Hi", text)
    assert "didn't understand" in reply and reply.endswith(NAME)
    assert (await talk.say(text) == PHONE) is taken


async def test_a_pleasantry_gets_no_apology_and_is_never_taken_for_a_name():
    talk, text = Talk(Form(), task(Identity)), "I'm here for my blood work."
    reply = await talk.say("Hi", text)
    assert "didn't understand" not in reply and reply.endswith(NAME)
    assert (await talk.say(text)).endswith(NAME)


FRAGMENTS = [
    *("I'm ", "my name is ", "Jane ", "not ", "sorry, ", "room: ", "large ", "guests ", "mr "),
    *(
        "555-",
        "1",
        "1 ",
        "12/",
        "(",
        "+",
        "a@",
        "a.",
        "a'",
        ",",
        " ",
        "\n",
        "\0",
        "may 1 ",
        "İ",
        "ſix",
    ),
    *("²", "٣", "0000", "fasting: ", "twenty ", "lunch "),
]
SCHEMA = Anything.model_json_schema()


def reply_to(field, *texts):
    schema = SCHEMA | {"required": [field]}
    history = []
    for text in ("", *texts):
        history.append(HistoryEntry("user", text))
        tools = [ToolSpec("finish_task", "", schema)]
        reply = next_step(
            ModelRequest(agent="ask", mode="task", instruction="", history=history, tools=tools)
        )
        history.append(HistoryEntry("model", reply.text))
    return reply


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(list(SCHEMA["properties"])),
    st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=25).map("".join),
)
def test_any_text_gets_a_reply_and_strings_are_the_users_own(field, text):
    reply = reply_to(field, text, text[::-1])
    assert reply.text or reply.calls
    for call in reply.calls:
        for key in {"name", "email", "phone", "room"} & call.args.keys():
            assert (call.args[key] or "") in f"{text} {text[::-1]}".replace("\0", " ")


def steps(field, text):
    """Function calls made, which unlike seconds are the same on every run."""
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        reply_to(field, text)
    finally:
        sys.setprofile(None)
    return count


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.sampled_from(["name", "room", "guests"]),
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=3).map("".join),
)
def test_work_grows_in_step_with_length(field, unit):
    text = unit * 4000
    assert steps(field, text[:4000]) < 5 * steps(field, text[:1000])

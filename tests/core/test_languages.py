"""The language files, a user's own, and conversations in each language."""

from datetime import date
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from adapters.models.form import Form
from bots import Agent, Bot, Event, FromUser, Workflow, read_dates
from bots.testing import Chat
from core.errors import ConfigError
from core.model import Model, ModelReply
from core.read_values import Unreadable, read_value
from core.schemas import Said
from core.texts.catalog import Texts
from core.texts.files import install, shipped
from core.texts.filling import fill, names_in
from core.texts.vocabulary import written_in

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "languages").mkdir()
    yield tmp_path / "languages"
    install(None)


def flow(function):
    return Workflow(name="flow", edges=[("START", function)])


def echo(ctx):
    return Event(message=ctx.user.language)


async def said(chat, text, **options):
    return "\n".join(await chat.say(text, **options))


@pytest.mark.parametrize("tag", ["es", "ru", "zh"])
def test_every_file_has_the_same_keys_and_placeholders(tag):
    for section in ("person", "staff", "form", "questions", "words", "cues", "emergencies"):
        ours, theirs = getattr(shipped("en"), section), getattr(shipped(tag), section)
        assert theirs.keys() == ours.keys()
        for key in ours if section in ("person", "staff", "form") else ():
            assert names_in(theirs[key]) == names_in(ours[key]), key


def test_the_reference_lists_every_text():
    page, english = (ROOT / "docs/languages.md").read_text(), shipped("en")
    assert [key for key in english.texts | english.form if f"`{key}`" not in page] == []


@pytest.mark.parametrize(
    "text", ["2 de abril de 1969", "2 апреля 1969 года", "2 апр. 1969г.", "我生于1969年4月2日"]
)
def test_a_date_is_read_in_each_language(text):
    assert read_value(text, {"format": "date"}) == "1969-04-02"
    assert Said(lambda: [text]).includes("1969-04-02")
    assert not Said(lambda: [text]).includes("1969-02-04")


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        *((text, "boolean", True) for text in ("sí", "Si, gracias", "да", "是的。")),
        *((text, "boolean", False) for text in ("claro que no", "да нет", "不是")),
        *((text, "boolean", text) for text in ("no sé", "не знаю", "对不起", "y mi hijo")),
        *((text, "integer", 35) for text in ("treinta y cinco", "тридцать пять", "三十五", "35个")),
    ],
)
def test_answers_are_read_in_each_language(text, kind, value):
    assert read_value(text, {"type": kind}) == value


@pytest.mark.parametrize(
    ("text", "tag"),
    [("once", "en"), ("1.500", "es"), ("1,500", "ru"), ("一百二十", "zh"), ("dos mil", "es")],
)
def test_a_number_that_could_be_misread_is_refused(text, tag):
    with pytest.raises(Unreadable):
        read_value(text, {"type": "number"}, tag)


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        *((text, "es") for text in ("Buenas tardes", "hola", "quiero hacerme una prueba")),
        *((text, "es") for text in ("No puedo respirar", "Me duele el pecho")),
        ("меня зовут John Smith", "ru"),
        ("我叫王小明", "zh"),
        ("I need my results please", "en"),
        *((text, "") for text in ("José de la Cruz", "Иван Петров", "王小明", "Mary Early", "ok")),
        *(
            (text, "")
            for text in ("555-1234", "Петров В. А.", "Я хочу здати аналізи", "予約は今日です")
        ),
    ],
)
def test_only_plain_writing_shows_a_language(text, tag):
    assert written_in(text) == tag


class Patient(BaseModel):
    full_name: Annotated[str, FromUser] = Field(description="Your full name.")
    phone: Annotated[str, FromUser] = Field(description="Your phone number.")
    date_of_birth: Annotated[date, FromUser]


@pytest.mark.parametrize(
    ("tag", "opening", "answer", "name", "born"),
    [
        ("es", "Buenas tardes", "me llamo Rosa Díaz", "Rosa Díaz", "7 de junio de 1990"),
        ("es", "quiero hacerme una prueba", "Luis de la Cruz", "Luis de la Cruz", "7 jun 1990"),
        ("ru", "Хочу сдать анализы", "меня зовут Иван Петров", "Иван Петров", "7 июня 1990 г."),
        ("zh", "你好，我想预约抽血", "我叫王小明谢谢", "王小明", "1990年6月7日"),
    ],
)
async def test_form_asks_and_reads_in_the_persons_language(tag, opening, answer, name, born):
    def show(node_input: Patient):
        return Event(message=f"{node_input.full_name} {node_input.date_of_birth}")

    intake = Agent(name="intake", mode="task", output_schema=Patient, model=Form())
    asks = shipped(tag).questions
    async with Chat(Workflow(name="w", edges=[("START", intake, show)])) as chat:
        assert await said(chat, opening) == asks["full_name"]
        assert await said(chat, answer) == asks["phone"]
        assert await said(chat, "555-123-4567") == asks["date_of_birth"]
        assert await said(chat, born) == f"{name} 1990-06-07"


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        *((text, "es") for text in ("Soy Rosa Díaz, 202-555-0142", "Me llamo Rosa Díaz")),
        *((text, "es") for text in ("soy rosa diaz 2025550142", "Rosa Díaz, teléfono: 555-0142")),
        ("Rosa Díaz, 202-555-0142, 2 de abril de 1969", "es"),
        ("Иван Петров, 202-555-0142, 2 апреля 1969", "ru"),
        *((text, "en") for text in ("Rosa Díaz, 202-555-0142", "I'm Rosa Díaz, tel 555-0142")),
        *((text, "en") for text in ("soy sauce, 2 bottles", "Soy Kim", "Abril Soto 555-0142")),
        *((text, "en") for text in ("2 mar 1969", "I was born on 2 abril 1969")),
    ],
)
async def test_the_words_around_details_show_a_language_that_nothing_else_has(text, tag):
    async with Chat(flow(echo)) as chat:
        assert await said(chat, text) == tag
        assert await said(chat, text, user="known", language="zh") in ("zh", written_in(text))


@pytest.mark.parametrize("text", ["Rosa Díaz, tel 555-0142", "Rosa Díaz, WhatsApp: 5550142"])
async def test_a_borrowed_english_label_leaves_the_bots_own_language(text):
    async with Chat(flow(echo), language="es") as chat:
        assert await said(chat, text) == "es"


async def test_an_admin_can_keep_a_bot_to_one_language():
    async with Chat(flow(echo), languages=["en"]) as chat:
        assert await said(chat, "Buenas tardes", language="es") == "en"
        assert "only write in English" in await said(chat, "/language es")


async def test_the_platform_then_writing_then_a_choice_decide():
    async with Chat(flow(echo), languages=["es", "ru"]) as chat:
        assert await said(chat, "Jane Doe", language="es-MX") == "es"
        assert await said(chat, "我想预约") == "es"
        assert await said(chat, "привет") == "ru"
        assert await said(chat, "/language español") == shipped("es").person["language_set"]
        assert await said(chat, "I need my results please") == "es"


async def test_a_model_is_told_once_for_each_visit():
    class Asker(Model):
        async def generate(self, request):
            requests.append(request)
            return ModelReply("And?")

    requests = []
    task = Agent(name="task", mode="task", output_schema=Patient, model=Asker())
    async with Chat(flow(task)) as chat:
        await chat.say("hola")
        await chat.say("привет")
    assert [request.language for request in requests] == ["es", "ru"]
    assert requests[0].instruction == requests[1].instruction
    assert "Español" in requests[0].instruction


async def test_staff_have_their_own_language_and_emergencies_are_opted_into():
    async with Chat(flow(echo)) as chat:
        assert await said(chat, "me falta el aire", language="es") == "es"
    bot = Bot(flow(echo), emergencies=["@medical"])
    async with Chat(bot, staff_language="ru") as chat:
        turn = await chat.say("我胸口疼", language="es")
        assert shipped("zh").person["emergency"] in turn[0]
        assert shipped("ru").staff["card_emergency"] in repr(chat.cards)


def test_flat_texts_hold_in_every_language_and_nested_ones_in_one():
    own = {"staff": {"note": "Note"}, "ru": {"staff": {"note": "Заметка"}}}
    texts = Texts(own, {"done": "Fertig.", "es": {"done": "Hecho."}}, staff="ru")
    assert [texts.table(tag)["done"] for tag in ("en", "es", "ru")] == [
        "Fertig.",
        "Hecho.",
        "Fertig.",
    ]
    assert texts["note"] == "Заметка"


def test_plurals_and_dates_follow_the_language():
    days = [fill("{n:день|дня|дней}", {"n": n}, "ru", "") for n in (1, 3, 11, 21)]
    assert days == ["день", "дня", "дней", "день"]
    assert fill("{d:date}", {"d": date(1969, 4, 2)}, "es", "") == "2 de abril de 1969"


async def test_a_user_adds_part_of_a_language(folder):
    (folder / "FR.toml").write_text(
        'name = "Français"\r\n[person]\r\nstatus_idle = "Rien."\r\n[cues]\r\nyes = "oui"',
        "utf-8-sig",
    )
    async with Chat(flow(echo)) as chat:
        assert await said(chat, "/status", language="fr-CA") == "Rien."
        assert await said(chat, "/cancel") == "There is nothing to cancel."
        assert read_value("Oui", {"type": "boolean"}) is True
        assert list(read_dates("2 fevrier 1969")) == [date(1969, 2, 2)]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("french", "", "named for its language"),
        ("fr", "", "own name"),
        ("es", 'done = "x"', "where a section belongs"),
        ("es", '[person]\ndonee = "x"', "es.toml has no text named 'donee'. Did you mean done"),
        ("es", '[form]\noffer = "{valor}"', "can only use {value}"),
        ("es", '[cues]\nyes = "(sí"', "not a regular expression"),
        ("es", '[cues]\nyes = "sí|"', "every message"),
        ("es", '[emergencies]\nmedical = "ay"', "list of phrases"),
    ],
)
def test_a_mistake_in_a_file_is_named(folder, name, text, problem):
    (folder / f"{name}.toml").write_text(text)
    with pytest.raises(ConfigError, match=problem):
        install(folder)
        Texts({}, {})


async def test_answers_outlast_a_change_of_language():
    def ask(ctx):
        sure, count = ctx.ask(ctx.text("sure"), bool), ctx.ask(ctx.text("count"), int)
        return Event(message=f"{sure} {count}")

    texts = {
        "sure": "Sure?",
        "count": "How many?",
        "es": {"sure": "¿Seguro?", "count": "¿Cuántos?"},
    }
    async with Chat(Bot(flow(ask), texts=texts)) as chat:
        await chat.say("go")
        assert await said(chat, "Yes") == "How many?"
        assert await said(chat, "quiero tres por favor") == "True 3"

"""Files on their way from a person to each provider's protocol, through the whole runtime."""

import asyncio

import pytest
from pydantic import BaseModel

from adapters.models import files
from bots import Agent, Attachment, Bot, Workflow
from bots.models import Models
from bots.settings import Settings
from bots.testing import Chat
from core.errors import ConfigError, ModelError
from core.model import HistoryEntry, ToolCall
from tests.adapters.models.conftest import SPECS
from tests.adapters.models.talk import Identity, ask
from tests.fakes.gemini_and_openai import PDF, PNG, Verbatim
from tests.fakes.openai import FakeOpenAI
from tests.waiting import until

PHOTO = Attachment(data=PNG, name="receipt.png")
OTHER = Attachment(data=PNG + b"another", name="other.png")
DAMAGED = Attachment(data=PNG + b"damaged", name="damaged.png")
ORDER = Attachment(data=PDF, name="order.pdf")
TOO_LONG = Verbatim({"error": {"code": 400, "message": "The prompt is too long."}}, 400)


@pytest.fixture
def chat_on(monkeypatch):
    def chat_on(fake, root=None, **options):
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        bot = Bot(root or Agent(name="clerk"), accepts=["*/*"])
        return Chat(bot, model=SPECS[type(fake)], **options)

    return chat_on


async def seen(server, number=-1):
    return [await file.read() for file in server.requests[number].request.attachments]


def told(server):
    return "\n".join(turn.text for turn in server.requests[-1].request.history)


async def test_a_model_sees_images_and_pdfs_even_after_a_restart(server, chat_on, tmp_path):
    server.script += ["Got them.", "Twelve euros."]
    async with chat_on(server, database=tmp_path / "bots.db") as chat:
        assert await chat.say("Here.", attachments=[PHOTO, ORDER]) == ["Got them."]
    async with chat_on(server, database=tmp_path / "bots.db") as chat:
        assert await chat.say("How much?") == ["Twelve euros."]
    assert await seen(server, 0) == await seen(server, 1) == [PNG, PDF]
    assert '"name": "receipt.png"' in told(server)
    assert not server.refusals


async def test_a_tool_s_file_is_shown_and_the_model_can_pass_it_on(server, chat_on):
    kept = []

    def scan() -> dict:
        return {"pages": [Attachment(data=PDF, name="scan.pdf")]}

    async def archive(file: Attachment) -> str:
        kept.append(await file.read())
        return "Archived."

    def brain(request):
        results = [result for turn in request.history for result in turn.results]
        if len(results) == 1:
            return ToolCall("archive", {"file": results[0].response["output"]["pages"][0]})
        return "Done." if results else ToolCall("scan")

    server.brain = brain
    async with chat_on(server, Agent(name="clerk", tools=[scan, archive])) as chat:
        assert await chat.say("Go.", attachments=[PHOTO]) == ["Done."]
    assert (await seen(server), kept, server.refusals) == ([PNG, PDF], [PDF], [])


async def test_a_refused_file_is_left_out_for_good_and_the_others_stay(server, chat_on):
    server.brain = lambda request: "Yes."
    async with chat_on(server) as chat:
        await chat.say(attachments=[PHOTO])
        assert await chat.say(attachments=[DAMAGED]) == ["Yes."]
        refusals = len(server.refusals)
        assert await chat.say(attachments=[OTHER]) == ["Yes."]
    assert await seen(server) == [PNG, PNG + b"another"]
    assert "not shown, because it could not be opened" in told(server)
    assert len(server.refusals) == refusals


async def test_a_server_without_pdfs_still_sees_the_photo(openai, chat_on):
    openai.like, openai.brain = "llama.cpp with pictures", lambda request: "Yes."
    async with chat_on(openai) as chat:
        assert await chat.say(attachments=[ORDER, PHOTO]) == ["Yes."]
    assert await seen(openai) == [PNG]


async def test_a_refusal_that_no_file_caused_still_fails(openai, chat_on):
    openai.outage = 400
    async with chat_on(openai) as chat:
        with pytest.raises(ModelError, match="HTTP 400"):
            await chat.say(attachments=[PHOTO])
    assert [await seen(openai, 0), await seen(openai, 1)] == [[PNG], []]


async def test_a_file_that_looks_like_an_outage_fails_only_its_own_run(openai, chat_on):
    openai.brain = lambda request: 500 if request.attachments else "Yes."
    async with chat_on(openai, raise_errors=False) as chat:
        await chat.say(attachments=[PHOTO])
        while not chat.errors:
            await chat.advance(900)
        assert await chat.say("Hello?") == ["Yes."]


async def test_a_file_that_is_too_long_costs_none_of_the_text(gemini, chat_on):
    gemini.brain = lambda request: TOO_LONG if request.attachments else "Yes."
    async with chat_on(gemini) as chat:
        for letter in "abcde":
            await chat.say(letter * 3000)
        assert await chat.say(attachments=[ORDER]) == ["Yes."]
        await chat.say("Well?")
    assert all(letter * 3000 in told(gemini) for letter in "abcde")


async def test_a_text_that_is_too_long_does_not_cost_the_new_file(gemini, chat_on):
    gemini.brain = lambda r: TOO_LONG if sum(len(t.text) for t in r.history) > 14_000 else "Yes."
    async with chat_on(gemini) as chat:
        for letter in "abcd":
            await chat.say(letter * 3000)
        assert await chat.say("e" * 3000, attachments=[PHOTO]) == ["Yes."]
    assert await seen(gemini) == [PNG]


async def test_a_tool_s_long_result_does_not_cost_the_file_in_hand(gemini, chat_on):
    def ledger() -> str:
        return "row " * 10_000

    gemini.script += [ToolCall("ledger"), TOO_LONG, "Yes."]
    async with chat_on(gemini, Agent(name="clerk", tools=[ledger])) as chat:
        assert await chat.say(attachments=[PHOTO]) == ["Yes."]
    assert await seen(gemini) == [PNG]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_text_file_is_quoted_and_other_types_are_named(openai, chat_on, encoding):
    table = "name;city;total\r\nJosé Müller;Besançon;12 €\r\nRenée Dupré;Orléans;7 €\r\n"
    sent = [
        Attachment(data=table.encode(encoding), name="totals.csv"),
        Attachment(data=b"PK\x03\x04" + bytes(60), name='a"]\nb.zip'),
        Attachment(data=b"BM" + bytes(60), name="old.bmp"),
    ]
    openai.script.append("Yes.")
    async with chat_on(openai) as chat:
        await chat.say(attachments=sent)
    assert "\n> name;city;total\n> José Müller;Besançon;12 €\n" in told(openai)
    assert told(openai).count("because you cannot open files of this type") == 2
    assert r'"a\"] b.zip"' in told(openai)
    assert isinstance(openai.requests[0].body["messages"][0]["content"], str)


async def test_a_short_table_from_excel_is_not_taken_for_utf_16(openai, chat_on):
    prices = Attachment(data="id,price\r\n1,£5\r\n2,£7\r\n".encode("cp1252"), name="a.csv")
    openai.script.append("Yes.")
    async with chat_on(openai) as chat:
        await chat.say(attachments=[prices])
    assert "\n> id,price\n> 1,£5\n> 2,£7" in told(openai)


async def test_a_file_that_is_gone_becomes_a_note(openai, chat_on):
    def earlier():
        return {"id": "0" * 24, "name": "old.png", "media_type": "image/png", "size": 9}

    openai.script.append("Yes.")
    flow = Workflow(name="flow", edges=[("START", earlier, Agent(name="reader"))])
    async with chat_on(openai, flow) as chat:
        assert await chat.say("Hi") == ["Yes."]
    assert "not shown, because it is no longer stored" in told(openai)


async def test_a_task_in_json_sees_the_file(openai, chat_on):
    openai.script.append('{"name": "Jane Doe", "phone_number": null}')
    task = Agent(name="intake", mode="task", output_schema=Identity)
    async with chat_on(openai, task, task_output="json") as chat:
        assert "phone number" in (await chat.say(attachments=[PHOTO]))[0]
    assert await seen(openai) == [PNG]


async def test_a_backup_that_cannot_see_answers_and_hides_nothing_from_the_primary(
    gemini, openai, connect
):
    openai.like, gemini.outage = "llama.cpp", 503
    openai.script.append("I cannot see it now.")
    model = connect(gemini, env=openai.env, fallback="openai:small")
    reply = await model.generate(ask(HistoryEntry("user", attachments=[PHOTO])))
    assert reply.text == "I cannot see it now."
    assert "cannot open files at the moment" in told(openai)


async def test_only_so_many_bytes_are_on_their_way_at_once(openai, connect, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES_AT_ONCE", 2 * PHOTO.size)
    model, request = connect(openai), ask(HistoryEntry("user", attachments=[PHOTO]))
    openai.brain = lambda request: "Yes."
    openai.hold()
    calls = [asyncio.create_task(model.generate(request)) for _ in range(5)]
    calls.append(asyncio.create_task(model.generate(ask())))
    await until(lambda: openai.held == 3)
    assert sorted(len(one.request.attachments) for one in openai.requests) == [0, 1, 1]
    calls.pop(0).cancel()
    calls.pop(2).cancel()
    openai.release()
    assert [reply.text for reply in await asyncio.gather(*calls)] == ["Yes."] * 4


@pytest.mark.parametrize(
    ("like", "accepts", "shown", "refused"),
    [
        ("llama.cpp", ["image/jpeg"], None, r"cannot see them.*mmproj.*BOTS_MODEL_FILES=text/\*"),
        ("llama.cpp with pictures", ["*/*"], None, r"PDFs.*BOTS_MODEL_FILES=image/\*,text/\*"),
        ("llama.cpp with pictures", ["*/*"], "image/*,text/*", None),
        ("llama.cpp", ["*/*"], "None", None),
        ("llama.cpp", ["text/csv"], None, None),
        (None, ["*/*"], None, None),
    ],
)
async def test_a_model_that_cannot_see_is_refused_at_start_up(
    connect, caplog, like, accepts, shown, refused
):
    async with FakeOpenAI(brain=lambda request: "OK") as fake:
        fake.like = like
        models = Models(Settings(**({"model_files": shown} if shown else {})))
        probe = models.probe(connect(fake), Bot(Agent(name="clerk"), accepts=accepts))
        if refused:
            with pytest.raises(ConfigError, match=refused):
                await probe
        else:
            await probe
    assert not caplog.records


@pytest.mark.parametrize("status", [400, 503])
async def test_a_server_that_fails_without_files_too_is_not_called_blind(openai, connect, status):
    openai.outage = status
    assert await connect(openai).cannot_see("image/png") is None


async def test_the_form_asks_for_words_and_reads_a_caption():
    bot = Bot(Agent(name="intake", mode="task", output_schema=Identity), accepts=["image/*"])
    async with Chat(bot) as chat:
        [question] = await chat.say(attachments=[PHOTO])
        assert await chat.say(attachments=[PHOTO]) == [
            f"I can't read files, so please type your answer. {question}"
        ]
        assert "phone number" in (await chat.say("Jane Doe", attachments=[PHOTO]))[0]


async def test_the_form_names_a_tool_s_file():
    def statement():
        return {"statement": Attachment(data=PDF, name="may.pdf")}

    flow = Workflow(name="flow", edges=[("START", Agent(name="show", tools=[statement]))])
    async with Chat(flow) as chat:
        assert await chat.say("Hi") == ["Statement: may.pdf"]


@pytest.mark.parametrize("kind", [Attachment, list[Attachment]])
async def test_the_form_refuses_a_task_that_needs_a_file(kind):
    class Claim(BaseModel):
        receipt: kind

    with pytest.raises(ConfigError, match=r"receipt is a file.*ctx\.ask"):
        async with Chat(Agent(name="intake", mode="task", output_schema=Claim)):
            pass

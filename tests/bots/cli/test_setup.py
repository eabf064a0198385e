import json
import runpy
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from adapters.slack.manifest import OPTIONAL_SCOPES, SCOPES
from bots import Runner
from bots.lab.settings import read_lab_settings
from bots.starter import write_files
from bots.targets import load
from tests.bots.cli.office import command, left_waiting, read
from tests.fakes.openai import FakeOpenAI
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.served import free_port, telegram_env


def write_env(variables):
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))


async def findings(status, *arguments):
    result = await command("doctor", "--json", *arguments)
    found = json.loads(result.out)
    assert result.code == any(finding["status"] == "failed" for finding in found)
    return "\n".join(f"{f['part']}: {f['text']}" for f in found if f["status"] == status)


async def test_init_writes_a_careful_lab_that_passes_the_doctor():
    assert (await command("init")).code == 0
    assert Path(".env").stat().st_mode & 0o777 == 0o600
    assert {".env", "*.db"} <= set(Path(".gitignore").read_text().split())
    manifest = json.loads(Path("slack-manifest.json").read_text())
    assert manifest["oauth_config"]["scopes"]["bot"] == [*SCOPES, *OPTIONAL_SCOPES]
    lab = read_lab_settings()
    assert lab.require_own_contact and lab.require_date_of_birth and lab.verbatim
    result = await command("doctor")
    assert result.code == 0 and "Sample records" in result.out
    assert result.out.endswith("Nothing failed, but read each warning.\n")
    assert "Telegram is off" in await findings("warning")
    assert not Path("bots.db").exists()


async def test_init_overwrites_nothing():
    names = [file["file"] for file in await read("init", "--starter")]
    for name in names:
        Path(name).write_text("mine")
    assert not any(file["written"] for file in await read("init", "--starter"))
    assert [Path(name).read_text() for name in names] == ["mine"] * 6


async def test_init_says_when_the_settings_that_it_kept_do_not_name_the_starter():
    await command("init")
    advice = 'bot = "my_bot.py"'
    assert advice in (await command("init", "--starter")).out
    Path("bots.toml").write_text(f"{advice}\n{Path('bots.toml').read_text()}")
    assert "my_bot.py loads" in (await command("doctor")).out
    assert advice not in (await command("init", "--starter")).out


def test_the_starter_bot_passes_its_own_tests(monkeypatch):
    write_files(starter=True)
    monkeypatch.syspath_prepend(".")
    tests = [test for name, test in runpy.run_path("test_my_bot.py").items() if "test_" in name]
    del sys.modules["my_bot"]
    assert [test() for test in tests] == [None, None]


async def test_the_doctor_passes_a_working_setup_and_posts_nothing():
    await left_waiting()
    async with FakeTelegram() as telegram, FakeSlack() as slack, FakeOpenAI() as model:
        write_env(telegram_env(telegram) | slack.env() | model.env | {"BOTS_MODEL": "openai:small"})
        Path(".env").chmod(0o644)
        assert await findings("failed") == ""
        warnings = await findings("warning")
        assert "SLACK_APPROVERS" in warnings and "chmod 600" in warnings
        assert not slack.messages(slack.staff_channel) and not telegram.calls["getUpdates"]


async def test_the_doctor_fails_an_older_slack_app_only_for_a_bot_that_accepts_files():
    plain = survey("plain.py")
    taking = "\nfrom bots import Bot\nbot = Bot(bot, accepts=['image/*'])\n"
    Path("taking.py").write_text(Path(plain).read_text() + taking)
    async with FakeSlack() as slack:
        slack.scopes = set(SCOPES)
        write_env(slack.env())
        assert await findings("failed", plain) == ""
        assert "files:read" in await findings("failed", "taking.py")


async def test_the_doctor_warns_when_no_chat_gets_the_staffs_requests():
    async with FakeTelegram() as telegram:
        write_env(telegram_env(telegram))
        assert "only on the web page" in await findings("warning")


@pytest.mark.parametrize(
    ("toml", "expected"),
    [
        ('timezone = "PST"', "no time zone 'PST'"),
        ('timezone = "UTC"\n[lab.sites.a]\nchannel = "C1"\nstaff_hours = "7am-3pm"', "'7am-3pm'"),
        ('emergencies = ["@medicl"]', "@medicl"),
        ('languages = ["Spanish"]', "es (Español)"),
        ('[lab.sites.a]\ntimezone = "UTC"', "above the file's first [table]"),
        ("[lab]\n[lab]", "is there already"),
    ],
)
async def test_the_doctor_fails_what_would_stop_the_server(toml, expected):
    Path("bots.toml").write_text(toml)
    assert expected in await findings("failed")


def write_sites(*channels):
    sites = (f'[lab.sites.s{n}]\nchannel = "{one}"\n' for n, one in enumerate(channels))
    Path("bots.toml").write_text("".join(sites) + 'approvers = ["@maria"]')


async def test_the_doctor_tries_every_staff_chat_in_slack():
    write_sites("C0IN", "C0OUT", "#south", "C0LAST")
    async with FakeSlack() as slack:
        slack.channels |= {"C0IN": True, "C0OUT": False}
        write_env(slack.env())
        outside, named, approver = (await findings("failed")).splitlines()
    assert "C0OUT" in outside and "/invite" in outside
    assert "'#south'" in named and "'@maria'" in approver


async def test_the_doctor_tries_every_staff_chat_in_telegram():
    write_sites("-7", "-8", "south", "-9")
    async with FakeTelegram() as telegram:
        telegram.blocked.add(-8)
        write_env(telegram_env(telegram) | {"TELEGRAM_STAFF_CHAT": "-100"})
        outside, named, approver = (await findings("failed")).splitlines()
    assert "(-8)" in outside and "'south'" in named and "'@maria'" in approver


async def test_the_doctor_goes_on_after_each_failure():
    Path("bots.toml").write_text('port = "x"\nmodle = "form"\n[slak]\n[lab]\nrecords = "gone.csv"')
    Path("bots.db").write_text("Not a database. " * 20)
    async with FakeTelegram() as telegram, FakeSlack() as slack, FakeOpenAI() as model:
        slack.channels[slack.staff_channel] = False
        wrong = {"TELEGRAM_BOT_TOKEN": "1:no", "SLACK_APROVERS": "U1", "BOTS_MODEL": "openai:no"}
        write_env(telegram_env(telegram) | slack.env() | model.env | wrong)
        failed = await findings("failed")
    for expected in (
        *("port in bots.toml", "mean model?", "mean [slack]?", "mean SLACK_APPROVERS?"),
        *("telegram: TELEGRAM_BOT_TOKEN", "/invite", "database: ", "model: ", "gone.csv"),
    ):
        assert expected in failed
    assert slack.bot_token not in failed


SURVEY = """
from bots import SequentialAgent

def {first}(ctx):
    ctx.ask("Your name?")

def {second}(ctx):
    ctx.ask("Your age?")

def {third}():
    return "Thanks."

bot = SequentialAgent(name="survey", sub_agents=[{first}, {second}, {third}])
"""


def survey(file, first="ask_name", second="ask_age", third="thank"):
    Path(file).write_text(SURVEY.format(first=first, second=second, third=third))
    return file


async def test_the_doctor_counts_the_paused_runs_that_new_code_would_restart():
    old = load(survey("old.py"))
    runner = Runner(old, database="bots.db")
    for user, messages in enumerate([["Hi"], ["Hi"], ["Hi", "Ada"], ["Hi", "Ada", "36"]]):
        for message in messages:
            async for _ in runner.run(message, user_id=str(user)):
                pass
    before = dump()
    for harmless in ("old.py", survey("later.py", third="close")):
        assert "upgrade: This code would restart no paused run." in await findings("ok", harmless)
    warning = await findings("warning", survey("new.py", first="name", second="age"))
    total, most, fewest = warning.splitlines()
    assert total.startswith("upgrade: This code would restart 3 paused run(s).")
    assert most.startswith("2: ") and "ask_name" in most
    assert fewest.startswith("1: ") and "ask_age" in fewest
    assert dump() == before


def dump():
    with closing(sqlite3.connect("bots.db")) as database:
        return list(database.iterdump())


async def test_an_outage_that_a_server_would_ride_out_fails_the_doctor():
    closed = f"http://127.0.0.1:{free_port()}"
    write_env({"BOTS_MODEL": "openai:a", "OPENAI_BASE_URL": closed, "BOTS_LAB_RECORDS": closed})
    failed = await findings("failed")
    assert "model: " in failed and "records: " in failed


def test_help_imports_no_sdk():
    code = "import sys, bots.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"aiohttp", "telegram", "slack_sdk", "google.genai", "openai", "asyncpg", "rich.table"}
    heavy |= {"pydantic", "phonenumbers"}
    assert "typer" in loaded and not heavy.intersection(loaded)


@pytest.mark.parametrize("path", ["", "doctor", "sessions", "approvals", "db", "lab check"])
async def test_help_gives_no_flag_a_value_and_cuts_no_summary(path):
    shown = (await command(*path.split(), "--help")).out
    assert "--help" in shown and "<bool>" not in shown
    assert [line for line in shown.splitlines()[1:] if line.endswith("...")] == []


async def test_version():
    assert (await command("--version")).out.startswith("bots 1.")


async def test_the_doctor_tries_the_transcriber_and_what_the_model_can_see():
    Path("seeing.py").write_text(
        'from bots import Agent, Bot\nbot = Bot(Agent(name="clerk"), accepts=["image/*"])'
    )
    async with FakeOpenAI(brain=lambda request: "OK") as openai:
        chosen = {"BOTS_MODEL": "openai:small", "BOTS_TRANSCRIBER": "OpenAI:gpt-transcribe"}
        write_env(openai.env | chosen | {"BOTS_BOT": "seeing.py:bot"})
        assert "voice: openai:gpt-transcribe will transcribe" in await findings("ok")
        openai.like = "llama.cpp"
        failed = await findings("failed")
    assert "Set BOTS_TRANSCRIBER to a model that takes sound" in failed
    assert "cannot see them" in failed

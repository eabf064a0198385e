import subprocess
import sys
from pathlib import Path

import pytest

from bots import ConfigError
from bots.targets import load
from tests.served import ROOT

BOT = "from bots import Agent\nbot = Agent(name='mine')\n"


@pytest.fixture(autouse=True)
def forget_imports(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = set(sys.modules)
    yield
    for name in sys.modules.keys() - before:
        file = getattr(sys.modules[name], "__file__", None) or "/"
        if Path(file).resolve().is_relative_to(tmp_path):
            del sys.modules[name]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("rooms.py", {"rooms.py": BOT}),
        ("rooms", {"rooms.py": BOT}),
        ("a:b/my-bot.py:bot", {"a:b/my-bot.py": BOT}),
        ("rooms.py:make", {"rooms.py": f"{BOT}def make(): return bot"}),
        ("hotel.rooms:bot", {"hotel/__init__.py": "", "hotel/rooms.py": BOT}),
        ("hotel/rooms.py", {"hotel/rooms.py": "from beds import bot", "hotel/beds.py": BOT}),
        ("inn/agent.py", {"inn/agent.py": "from .beds import bot", "inn/beds.py": BOT}),
        ("research", {"research.py": BOT}),
        ("test", {"test.py": BOT}),
        ("bots.py", {"bots.py": BOT}),
        ("rooms.py", {"rooms.py": BOT, "core.py": "raise SystemExit"}),
    ],
)
def test_a_bot_is_found_by_file_or_module(target, files):
    write(files)
    assert load(target).root.name == "mine"


def test_a_file_named_like_a_library_does_not_replace_it():
    write({"tabnanny.py": BOT})
    load("tabnanny.py")
    assert hasattr(__import__("tabnanny"), "check")


@pytest.mark.parametrize(
    ("target", "files", "message"),
    [
        ("rooms.py", {}, "There is no file rooms.py"),
        ("reserch", {}, "Did you mean research?"),
        ("rooms.py:other", {"rooms.py": BOT}, "has no 'other'. Name the bot, as in rooms.py:bot"),
        ("rooms.py", {"rooms.py": "bot = 3"}, "a composite or a Bot, not int"),
        ("rooms.py", {"rooms.py": "\n1 / 0"}, "rooms.py, line 2: ZeroDivisionError"),
        ("rooms.py", {"rooms.py": "\ndef ("}, "rooms.py, line 2: SyntaxError"),
        ("rooms.py", {"rooms.py": f"{BOT}Agent(name='a b')"}, "rooms.py, line 3: 'a b' cannot"),
        ("rooms.py", {"rooms.py": "import json\njson.loads('')"}, "rooms.py, line 2: JSON"),
        ("rooms.py", {"rooms.py": "def bot(ctx): pass"}, "wrap it in FunctionNode"),
        (".", {}, "There is no bot or module '.'"),
        ("rooms", {"rooms.py": "import absent_thing"}, "No module named 'absent_thing'"),
        ("rooms.py", {"rooms.py": "import core", "core.py": ""}, "core.py cannot be imported"),
        (
            "rooms.py",
            {"rooms.py": "from adapters.x import y", "adapters/__init__.py": ""},
            "Rename yours, for instance to my_adapters",
        ),
        ("core", {"core.py": BOT}, "bots has a package named 'core' too"),
    ],
)
def test_a_target_that_cannot_be_loaded_says_why(target, files, message):
    write(files)
    with pytest.raises(ConfigError) as refused:
        load(target)
    assert message in str(refused.value)


def test_a_script_beside_its_own_core_module_is_told_to_rename_it():
    write({"core.py": "", "script.py": "import bots"})
    done = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, env={"PYTHONPATH": str(ROOT)}
    )
    assert "core.py hides the package 'core' that bots needs. Rename your core." in done.stderr


ROOT_AGENT = BOT.replace("bot =", "root_agent =")


@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("hotel", {"hotel/agent.py": ROOT_AGENT}),
        ("hotel/agent.py", {"hotel/agent.py": ROOT_AGENT}),
        ("hotel:bot", {"hotel/agent.py": "", "hotel/__init__.py": BOT}),
        ("hotel", {"hotel/agent.py": f"{ROOT_AGENT}app = object()"}),
        (
            "hotel",
            {"hotel/agent.py": f"{BOT}import bots\napp = bots.Bot(bot)\nroot_agent = 1\ndel bot"},
        ),
        ("./hotel/", {"hotel/agent.py": "from hotel.beds import *", "hotel/beds.py": ROOT_AGENT}),
        ("my-hotel", {"my-hotel/agent.py": "from .beds import *", "my-hotel/beds.py": ROOT_AGENT}),
        ("json", {"json/agent.py": ROOT_AGENT, "json/__init__.py": "from . import agent"}),
        ("./research", {"research/agent.py": ROOT_AGENT}),
    ],
)
def test_a_folder_or_a_root_agent_is_found_as_adk_finds_it(target, files):
    write(files)
    try:
        assert load(target).root.name == "mine"
    finally:
        sys.modules.pop("hotel", None)  # With no __init__.py, it has no file to be known by.


def test_a_folder_is_not_taken_for_another_of_its_name():
    write({"motel/agent.py": "raise SystemExit", "new/a.py": "", "new/motel/agent.py": ROOT_AGENT})
    sys.path.insert(0, str(Path.cwd()))
    assert load("new/motel").root.name == "mine"


def test_a_folder_does_not_displace_a_shipped_bot():
    write({"research/agent.py": ROOT_AGENT})
    assert load("research").root.name != "mine"


def test_a_bot_that_still_imports_adk_is_told_what_to_change():
    write({"inn/agent.py": "from google.adk.agents import Agent"})
    with pytest.raises(ConfigError, match=r"agent.py, line 1: .*google.adk to bots.adk"):
        load("inn")

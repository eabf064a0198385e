"""Mistakes in setting a server up, what the doctor says, and what stays out of the log."""

import json
import logging
import ssl
import sys
from pathlib import Path

import pytest

from bots import Agent, ConfigError, McpToolset
from bots.testing import Chat, ScriptedModel, call
from tests.bots.cli.office import command
from tests.core.parts import responses
from tests.fakes.shop import Shop

SECRET = "s3cret"
URL = "http://127.0.0.1:1/mcp"


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({}, "either url="),
        ({"url": URL, "command": "x"}, "either url="),
        ({"url": URL, "env": {"KEY": SECRET}}, "either url="),
        ({"url": f"127.0.0.1/{SECRET}"}, "must look like https://"),
        ({"command": f"python server.py --key {SECRET}"}, "Put the rest in args"),
        ({"command": "x", "args": f"--key {SECRET}"}, "list of texts"),
        ({"command": "x", "env": {"KEY": None}}, "check that it is set"),
        ({"url": URL, "headers": {"Key": f"{SECRET}\nmore"}}, "one line"),
        ({"url": URL, "headers": {f"Key: {SECRET}": ""}}, "headers must look like"),
        ({"url": URL, "headers": {f"Key: {SECRET}": None}}, "headers must look like"),
        ({"url": URL, "tool_filter": "sell"}, "list of tools' names"),
        ({"url": URL, "require_confirmation": ["sell"]}, "dict of these by tool"),
        ({"url": URL, "timeout": 0}, "above zero"),
    ],
)
def test_a_mistake_names_its_fix_and_quotes_no_value(options, fix):
    with pytest.raises(ConfigError, match=fix) as raised:
        McpToolset(**options)
    assert SECRET not in str(raised.value)


async def test_connecting_again_does_not_stall_the_loop_to_read_certificates(shop, monkeypatch):
    toolset, read = McpToolset(url=shop.url), []
    for _ in range(2):
        assert await toolset.tools()
        await toolset.close()
        for method in ("load_verify_locations", "set_default_verify_paths"):
            monkeypatch.setattr(ssl.SSLContext, method, lambda *_, **__: read.append(True))
    assert not read


def test_a_missing_extra_is_named(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("adapters.mcp.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(ConfigError, match=r"-m pip install 'workflow-bots\[mcp\]'"):
        McpToolset(url=URL)


async def test_the_doctor_lists_each_servers_tools_or_its_trouble():
    async with Shop(token=SECRET) as shop:
        headers = {"Authorization": f"Bearer {SECRET}\n"}
        servers = {
            "good": {"headers": headers, "require_confirmation": {"stock.level": False}},
            "misspelt": {"headers": headers, "tool_filter": ["sel"]},
            "locked": {"headers": {"Authorization": f"Bearer old-{SECRET}"}},
            "astray": {"headers": headers, "url": f"{shop.url}/{SECRET}"},
            "absent": {"url": None, "command": "./absent", "env": {"KEY": SECRET}},
        }
        given = [{"name": name, "url": shop.url} | own for name, own in servers.items()]
        Path("many.py").write_text(
            "from bots import Agent, McpToolset\n"
            f"bot = Agent(name='a', tools=[McpToolset(**one) for one in {given}])"
        )
        done = await command("doctor", "many.py", "--json")
    found = [f"{f['status']} {f['text']}" for f in json.loads(done.out) if f["part"] == "tools"]
    assert found == [
        "ok good offers sell, stock_level (no approval).",
        "failed misspelt has no tool 'sel'. Its tools are: 'sell', 'stock.level'.",
        "warning misspelt answers, but offers this bot no tools.",
        "failed locked is out of reach. It answered HTTP 401. Check the headers.",
        "failed astray is out of reach. It answered HTTP 404. Check the url, and the server's log.",
        "failed absent is out of reach. absent could not be started (No such file or directory). "
        "Install it, or give its full path as the command.",
    ]
    assert done.code == 1 and SECRET not in done.out + done.err


async def test_a_header_reaches_no_log_event_or_model_when_the_server_fails(caplog):
    caplog.set_level(logging.DEBUG)
    model = ScriptedModel(*[call("sell", item="pen")] * 2, "Over.")
    async with Shop(token=SECRET) as shop:
        shop.statuses += [403, 500]  # The gateway's error page quotes the headers.
        headers = {"Authorization": f"Bearer {SECRET}"}
        toolset = McpToolset(url=shop.url, headers=headers, require_confirmation=False)
        async with Chat(Agent(name="a", tools=[toolset]), model=model) as chat:
            await chat.say("go")
            await shop.stop()
            await chat.press("Give up")
    assert "is unknown" in caplog.text and chat.messages[-1] == "Over."
    assert SECRET not in f"{caplog.text} {chat.events} {model.requests} {toolset!r}"


async def test_two_servers_on_one_host_are_told_apart(shop):
    async with Shop() as other:
        tools = [
            McpToolset(url=shop.url, tool_filter=["stock.level"]),
            McpToolset(url=other.url, require_confirmation=False),
        ]
        model = ScriptedModel(call("sell", item="pen"), "Over.")
        async with Chat(Agent(name="a", tools=tools), model=model) as chat:
            await chat.say("go")
    assert (shop.sold, responses(model.requests[1])) == ([], [{"output": "1 pen"}])
    assert [tool.name for tool in model.requests[0].tools] == ["stock_level", "sell"]

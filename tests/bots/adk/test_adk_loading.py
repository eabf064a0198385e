"""ADK's import paths, and bots that are folders of YAML files."""

from pathlib import Path

import pytest

import bots.adk
from bots import ConfigError
from bots.targets import load
from bots.testing import ScriptedModel, call
from tests.bots.test_targets import forget_imports, write  # noqa: F401
from tests.core.parts import responses, talk


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("from bots.adk.agents import LlmAgent as it", "Agent"),
        ("from bots.adk.agents.callback_context import CallbackContext as it", "Context"),
        ("from bots.adk.workflow._base_node import START as it", "START"),
        ("from bots.adk.tools import agent_tool; it = agent_tool.AgentTool", "AgentTool"),
        ("from bots import adk; it = adk.events.RequestInput", "RequestInput"),
        ("import bots.adk.apps.app; it = bots.adk.apps.app.App", "App"),
    ],
)
def test_adks_paths_lead_to_the_same_names(code, name):
    exec(code, names := {})
    assert names["it"] is getattr(bots.adk, name)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("from bots.adk import Runner", r"bots.adk does not offer Runner\. .*bots.Runner"),
        ("from bots.adk.sessions import InMemorySessionService", "BOTS_DATABASE"),
        ("from bots.adk.agents import BaseAgent", "@node"),
        ("from bots.adk.tools import google_search", "google_search.*as a function"),
        ("from bots.adk.models.lite_llm import LiteLlm", "openai:NAME"),
        ("from bots.adk.auth.auth_tool import AuthConfig", "environment"),
        ("from bots.adk.workflow import JoinNod", "Did you mean JoinNode"),
        ("from bots.adk.a2a.x import to_a2a", "docs/adk.md"),
        ("from bots.adk.a2a.utils.agent_to_a2a import to_a2a", "docs/adk.md"),
        ("from bots.adk.utils.instructions_utils import inject_session_state", "Write {key}"),
        ("from bots.adk.tools import load_memory", "user:KEY"),
        ("from bots.adk.tools.preload_memory_tool import PreloadMemoryTool", "user:KEY"),
        ("from bots.adk.tools import load_artifacts", "ctx.attachments"),
    ],
)
def test_what_is_not_offered_fails_by_name(code, text):
    with pytest.raises(ImportError, match=text):
        exec(code, {})


CODE = """
from bots.adk import Event

def judge(node_input):
    return Event(route=node_input)

def hours():
    return "9 to 5"

def note(callback_context):
    callback_context.state["noted"] = True
"""
ROOT = """
agent_class: Workflow
name: kiosk
edges:
  - [START, parts/desk.yaml, .agent.judge]
  - [.agent.judge, {again: parts/desk.yaml}]
"""
DESK = """
name: desk
instruction: Café hours
tools:
  - name: kiosk.agent.hours
  - name: exit_loop
before_agent_callbacks:
  - name: .agent.note
sub_agents:
  - config_path: other.yaml
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_yaml_files_make_a_bot(encoding):
    write({"kiosk/__init__.py": "", "kiosk/agent.py": CODE, "kiosk/root_agent.yaml": ROOT})
    write({"kiosk/parts/other.yaml": "name: other"})
    Path("kiosk/parts/desk.yaml").write_text(DESK, encoding, newline="\r\n")
    model = ScriptedModel(call("hours"), "again", "stop")
    chat = await talk(load("kiosk"), model=model)
    assert (chat.messages, chat.state) == (["again", "stop"], {"noted": True})
    first = model.requests[0]
    assert first.instruction.startswith("Café hours")
    assert [tool.name for tool in first.tools] == ["hours", "exit_loop", "transfer_to_agent"]
    assert responses(model.requests[1]) == [{"output": "9 to 5"}]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "keys with values"),
        ("name: [a", "line 1"),
        ("instruction: Hi", "'name'"),
        ("name: a\nagent_class: Oracle", "Oracle. Use one of"),
        ("name: a\ninstructions: Hi", "takes no 'instructions'"),
        ("name: a\ntools: hours", "must be a list"),
        ("name: a\ntools: [{name: .nowhere.f}]", ".nowhere.f cannot be found"),
        ("name: a\ntools: [{name: google_search}]", "does not offer google_search"),
        ("name: a\ntools: [{name: AgentTool, args: {}}]", "arguments in Python"),
        ("name: a\nsub_agents: [{config_path: b.yaml}]", "In b.yaml: .*No such file"),
        ("name: a\nsub_agents: [{config_path: root_agent.yaml}]", "inside itself"),
        ("name: !!python/name:os.getcwd", "constructor"),
    ],
)
def test_a_mistake_in_a_file_is_named(text, problem):
    write({"stall/root_agent.yaml": text, "stall/__init__.py": ""})
    with pytest.raises(ConfigError, match=f"(?s)In root_agent.yaml: .*{problem}"):
        load("stall")

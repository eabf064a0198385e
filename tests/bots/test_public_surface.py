"""What users may rely on. A later release can add to these lists, and never take from them."""

import inspect
from operator import attrgetter
from typing import get_args

import aiohttp
import pytest
import typer

import bots
import bots.testing
from adapters.slack.manifest import WEBHOOK
from adapters.slack.platform import SlackSettings
from adapters.telegram.platform import TelegramSettings
from adapters.telegram.receiving import WEBHOOK_PATH
from bots.cli import app
from bots.lab.settings import LabSettings
from bots.settings import Settings, variables
from core.branch_state import SharedState
from core.events import Kind
from core.model import HistoryEntry, ToolResult, ToolSpec
from core.nodes.base import Options
from tests.core.parts import talk
from tests.served import Server

# After `*` parameters are given by name, and `?` marks one with a default.
CALLS = {
    "Agent": "* name instruction? mode? output_schema? output_key? tools? model? quiet? "
    "include_history? on_message? generate_content_config? sub_agents? "
    "disallow_transfer_to_parent? disallow_transfer_to_peers? before_model_callback? "
    "after_model_callback? before_tool_callback? after_tool_callback? on_tool_error_callback? "
    "**options",
    "AgentTool": "agent skip_summarization? * input_schema? require_confirmation? name? "
    "description?",
    "Approval": "* by? when? title? details? reference? channel? approvers? quorum? "
    "editable? automatic? timeout?",
    "Bot": "root * texts? emergencies? samples? lifespan? on? staff_chats? discreet? "
    "privacy_notice? accepts? files_to_staff?",
    "Attachment": "* data? id name media_type size?",
    "Attachment.read": "",
    "ConditionalAgent": "* name condition if_agent else_agent? **options",
    "Context.alert": "text",
    "Context.ask": "prompt type? * share_contact? other?",
    "Context.exit_loop": "",
    "Context.handoff": "reason?",
    "Context.strike": "limit? lock_for? target?",
    "Context.identify": "name reference? details? channel? call_back?",
    "Context.run_node": "node input? * key?",
    "Context.transfer_to_agent": "name",
    "Context.schedule": "name at data? key?",
    "Context.sleep": "duration",
    "Context.unschedule": "key",
    "Context.wait_for": "name timeout?",
    "Context.text": "key **values",
    "Event": "* message? output? route? state? attachments? kind? data? run? author? path? "
    "branch? forks? "
    "output_for? time?",
    "FunctionNode": "function * name? **options",
    "FunctionTool": "function * require_confirmation? idempotent? name? description?",
    "McpToolset": "* url? command? args? headers? env? tool_filter? require_confirmation? "
    "idempotent? timeout? name?",
    "McpToolset.tool": "tool * name?",
    "Join": "name **options",
    "LlmConditionalAgent": "* name instruction routes default? model? **options",
    "LoopAgent": "* name sub_agents? max_iterations? **options",
    "Map": "* name node concurrency? **options",
    "Model.generate": "request",
    "ModelReply": "text? calls? raw? input_tokens? output_tokens? suggestions?",
    "ModelRequest": "* agent mode instruction history? tools? output_schema? labels? on_text? "
    "language? settings? command_prefix? in_an_emergency?",
    "ParallelAgent": "* name sub_agents? shared_state? **options",
    "Retry": "* attempts? delay? max_delay? on?",
    "Runner": "bot * model? database? stream?",
    "Runner.decide": "request_id approved * reason? user_id? session_id?",
    "Runner.run": "message? * user_id? session_id? language? attachments?",
    "Runner.resume": "* user_id? session_id?",
    "Runner.trigger": "name data? * key? user_id? session_id?",
    "Runner.state": "* user_id? session_id?",
    "SequentialAgent": "* name sub_agents? **options",
    "StaffChat": "* hours? timezone? country? approvers? on_call?",
    "ToolCall": "name args? id?",
    "Workflow": "* name edges max_steps? **options",
    "csv_text": "rows",
    "escape": "text",
    "read_dates": "text * born_by?",
    "read_settings": "schema table? **flags",
    "testing.Chat": "bot * model? database? texts? raise_errors? **settings",
    "testing.Chat.advance": "seconds?",
    "testing.Chat.press": "label * by? reason? edits? card? wait?",
    "testing.Chat.reply": "text? * attachments?",
    "testing.Chat.restart": "bot?",
    "testing.Chat.say": "text? * attachments? heard? own_contact? edited? wait? user? language?",
    "testing.Chat.trigger": "name data? * key? user?",
    "testing.ScriptedModel": "*replies **by_agent",
    "testing.call": "tool **arguments",
    "testing.crash_test": "bot scenario * effects? model? **options",
    "testing.finish": "**fields",
    "testing.outage": "",
}
NOT_CALLED = "DEFAULT_ROUTE END ConfigError FromUser ModelUnavailable RunError exit_loop"

COMMANDS = {
    "bots": "--version",
    "bots approvals approve": "id --json --database",
    "bots approvals deny": "id --reason --json --database",
    "bots approvals list": "--json --database",
    "bots audit": "--since --json --csv --database",
    "bots backup": "file --json --database",
    "bots chat": "target --model --trace",
    "bots db copy": "source target",
    "bots doctor": "target --model --json --database --live --wait --port",
    "bots graph": "target",
    "bots init": "--starter --json",
    "bots lab check": "file --patient --json",
    "bots report": "--since --until --bot --daily --json --csv --database",
    "bots serve": "target --model --database --host --port",
    "bots sessions cancel": "id --json --database",
    "bots sessions erase": "id --yes -y --json --database",
    "bots sessions export": "id --output -o --json --database",
    "bots sessions list": "--status --search --limit --offset --json --database",
    "bots texts": "target --language",
    "bots trigger": "to name --data --key --json --database",
    "bots sessions show": "id --json --database",
}

SETTINGS = [
    (
        Settings,
        "BOTS_",
        "bot model fallback_model task_output model_timeout database host port public_url "
        "admin_token log_level log_format groups stream consent emergencies approval_timeout "
        "handoff_timeout session_timeout retention_days max_message_chars "
        "max_files_per_day "
        "max_messages_per_minute max_attachment_megabytes max_steps max_model_calls history_runs "
        "model_concurrency trigger_token language staff_language languages staff_hours timezone "
        "country on_call emergency_repeat staff_chats transcriber model_files",
    ),
    (TelegramSettings, "TELEGRAM_", "bot_token api_url webhook_secret staff_chat approvers"),
    (
        SlackSettings,
        "SLACK_",
        "bot_token app_token signing_secret api_url approval_channel approvers",
    ),
    (
        LabSettings,
        "BOTS_LAB_",
        "records fhir_token region encoding date_order require_date_of_birth require_own_contact "
        "card verbatim follow_up_for lock_for stale_after max_megabytes columns statuses "
        "preparation categories fhir_client_id fhir_client_secret fhir_key_file fhir_key_id "
        "fhir_token_url fhir_scope allow_other_contact withhold max_order_days adult_at "
        "release_at_once remember_days reminders remind_before results_notice answers sites "
        "order_forms withhold_from_minors",
    ),
]


def parameters(function):
    written = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in written:
            written.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        if name != "self":
            written.append(stars + name + "?" * (parameter.default is not parameter.empty))
    return " ".join(written)


def members(thing):
    return " ".join(name for name in dir(thing) if not name.startswith("_"))


def commands(command, path):
    inner = getattr(command, "commands", {})
    if command.params or not inner:
        yield path, " ".join(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
    for name, one in inner.items():
        yield from commands(one, f"{path} {name}")


def test_the_names():
    pinned = {path.split(".")[0] for path in CALLS} - {"testing"} | set(NOT_CALLED.split())
    assert set(bots.__all__) == pinned
    assert all(hasattr(bots, name) for name in pinned)
    testing = {path.split(".")[1] for path in CALLS if path.startswith("testing.")}
    assert set(bots.testing.__all__) == testing


def test_their_parameters():
    assert {path: parameters(attrgetter(path)(bots)) for path in CALLS} == CALLS
    options = "description before_callback after_callback retry timeout"
    assert list(Options.__annotations__) == options.split()


async def test_the_members_of_what_an_author_is_handed():
    contexts = []

    def look(ctx):
        contexts.append(ctx)
        ctx.alert("Look")

    chat = await talk(bots.FunctionNode(look))
    assert members(contexts[0]) == (
        "alert ask attachments call_id contact exit_loop handoff heard identify input late link "
        "message now output route run_node schedule shared sleep state strike text timezone "
        "transfer_to_agent unschedule user wait_for"
    )
    assert members(SharedState) == "get set wait_for"
    assert members(bots.Runner) == "decide resume run state trigger"
    assert members(chat) == (
        "advance cards errors events files messages press reply restart say staff_files "
        "staff_messages state trigger whispers"
    )
    assert members(chat.cards[0]) == "about buttons fields notes status title to"
    assert bots.testing.ScriptedModel().requests == []
    assert members(HistoryEntry) == "attachments calls left_out raw results role text"
    assert members(ToolResult) == "call response"
    assert members(ToolSpec) == "description name parameters"


def test_the_kinds_of_event():
    kinds = "user aside input node model tool request decision notice staff error trigger completed"
    assert get_args(Kind) == (*kinds.split(), "paused", "fragment")


def test_the_commands_and_their_flags():
    assert dict(commands(typer.main.get_command(app), "bots")) == COMMANDS


@pytest.mark.parametrize(("schema", "prefix", "names"), SETTINGS)
def test_the_settings(schema, prefix, names):
    assert variables(schema) == {name: prefix + name.upper() for name in names.split()}


async def test_the_routes():
    assert (WEBHOOK_PATH, WEBHOOK) == ("/webhooks/telegram", "/webhooks/slack")
    expected = {"/": 401, "/healthz": 200, "/metrics": 200, "/elsewhere": 404}
    async with Server("branch") as server, aiohttp.ClientSession(server.url) as client:
        for path, status in expected.items():
            async with client.get(path) as response:
                assert (path, response.status) == (path, status)

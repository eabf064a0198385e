"""LLM workflows for Telegram and Slack. This module and `bots.testing` are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from bots import _shadowing  # noqa: F401  (first, as it explains why the rest could fail)
from core.bot import Bot
from core.context import Context
from core.errors import ConfigError, ModelUnavailable, RunError
from core.events import DEFAULT_ROUTE, Event
from core.model import Model, ModelReply, ModelRequest, ToolCall
from core.nodes.agent import Agent
from core.nodes.conditional import ConditionalAgent, LlmConditionalAgent
from core.nodes.edges import Join
from core.nodes.function import FunctionNode
from core.nodes.loop import LoopAgent
from core.nodes.parallel import Map, ParallelAgent
from core.nodes.retry import Retry
from core.nodes.sequential import SequentialAgent
from core.nodes.workflow import Workflow
from core.schemas import FromUser
from core.tools import Approval, FunctionTool, exit_loop
from core.values import escape

if TYPE_CHECKING:
    from bots.runner import Runner
    from bots.settings import read_settings
else:
    # These two bring in the runtime and the stores, which defining a bot does not need.
    _ON_DEMAND = {"Runner": "bots.runner", "read_settings": "bots.settings"}

    def __getattr__(name):
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'bots' has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name]), name)


__all__ = [
    "DEFAULT_ROUTE",
    "Agent",
    "Approval",
    "Bot",
    "ConditionalAgent",
    "ConfigError",
    "Context",
    "Event",
    "FromUser",
    "FunctionNode",
    "FunctionTool",
    "Join",
    "LlmConditionalAgent",
    "LoopAgent",
    "Map",
    "Model",
    "ModelReply",
    "ModelRequest",
    "ModelUnavailable",
    "ParallelAgent",
    "Retry",
    "RunError",
    "Runner",
    "SequentialAgent",
    "ToolCall",
    "Workflow",
    "escape",
    "exit_loop",
    "read_settings",
]

"""What to use in place of each thing that ADK has and we do not."""

from typing import TYPE_CHECKING, Any

from core.context import NoSuchMember

_FILES = "Use ctx.attachments, and send a file as a Part with inline_data."
_MEMORY = 'Keep what a person has told you in ctx.state["user:KEY"].'
_PLUGINS = "Give each agent the callbacks."
_THINKING = "Set thinking_level or thinking_budget in generate_content_config."
_SECRET = "Read the key from the environment, since a chat is no place for a secret."
_RUNNER = "Serve the bot with `bots serve`, or call it through bots.Runner(bot, database=...)."
_OWN_NODE = "Write a function with @node, and run other nodes from it with ctx.run_node."
_MODEL = 'Give model="gemini-NAME" or "openai:NAME", or a subclass of bots.Model.'
_TOOL = "Write the tool as a function, or use an MCP server."
_FIXED = (
    "An agent cannot change once it is made. Keep each in a variable, "
    "or write a function that makes one."
)

NAMES = {
    "Runner": _RUNNER,
    "runners": _RUNNER,
    "RunConfig": _RUNNER,
    "sessions": "Sessions are kept in the database that BOTS_DATABASE names.",
    "BaseAgent": _OWN_NODE,
    "BaseNode": _OWN_NODE,
    "Node": _OWN_NODE,
    "InvocationContext": _OWN_NODE,
    "NodeTimeoutError": "A node that runs out of time raises TimeoutError.",
    "LongRunningFunctionTool": "Put a node in tools=, and pause it with RequestInput or "
    "ctx.wait_for.",
    "transfer_to_agent": "An agent with sub_agents has that tool already.",
    "auth": "What is typed in a chat is stored, and staff can read it. Read a service's key from "
    "the environment. For a person's own sign-in, send a link and use ctx.wait_for.",
    "artifacts": _FILES,
    "load_artifacts": _FILES,
    "load_artifacts_tool": _FILES,
    "memory": _MEMORY,
    "load_memory": _MEMORY,
    "load_memory_tool": _MEMORY,
    "preload_memory": _MEMORY,
    "preload_memory_tool": _MEMORY,
    "plugins": _PLUGINS,
    "planners": _THINKING,
    "classifiers": "Use a ClassifierNode with an LlmClassifier, or an agent with an output_schema.",
    "SseConnectionParams": "Use StreamableHTTPConnectionParams.",
    "evaluation": "Test the bot with bots.testing.",
    "instructions_utils": "Write {key} in a text instruction, or read ctx.state in a function.",
    "code_executors": _TOOL,
    "models": _MODEL,
    "tools": _TOOL,
}
"""Those that are imported: by name, or else by a part of the path."""

ARGUMENTS = {
    "auth_config": _SECRET,
    "code_executor": "Give the agent a tool that runs the code.",
    "global_instruction": "Put it in each agent's instruction.",
    "static_instruction": "Put it in the instruction.",
    "planner": _THINKING,
    "on_model_error_callback": "Outages are retried, and BOTS_FALLBACK_MODEL names a second model.",
    "max_concurrency": "Use max_parallel_workers, or BOTS_MODEL_CONCURRENCY for model calls.",
    "state_schema": "Annotate the parameters that read the state.",
    "wait_for_output": "Use a JoinNode.",
    "plugins": _PLUGINS,
    "events_compaction_config": "BOTS_HISTORY_RUNS bounds the history.",
    "context_cache_config": "Remove it.",
    "auth_scheme": "Put the credential in the server's headers or env.",
    "auth_credential": "Put it in the server's headers or env.",
    "header_provider": "Put the headers in connection_params.",
    "tool_name_prefix": "Keep the servers' tools apart with tool_filter.",
}

OF_CONTEXT = {
    "artifact": _FILES,
    "memory": _MEMORY,
    "credential": _SECRET,
    "auth": _SECRET,
    "confirmation": "Use FunctionTool(f, require_confirmation=...).",
}
"""By a word of the member's name."""

OF_AGENTS = {
    "run_async": "Call it with ctx.run_node, from a function that has @node. That can be a tool.",
    "sub_agents": _FIXED,
    "parent_agent": _FIXED,
    "find_agent": _FIXED,
    "find_sub_agent": _FIXED,
    "clone": _FIXED,
}


class Refusing:
    """An agent, or an agent's tool, that says what to use for a member that it lacks."""

    if not TYPE_CHECKING:  # A type checker that saw this would accept any name.

        def __getattr__(self, name: str) -> Any:
            if name not in OF_AGENTS:
                return object.__getattribute__(self, name)
            what = f"{type(self).__name__}.{name}"
            raise NoSuchMember(f"bots.adk does not offer {what}. {OF_AGENTS[name]}")

"""The innermost nodes of the random bots in `nestings.py`, which says what a maker returns."""

import json
import random
import zlib
from collections import Counter
from dataclasses import dataclass, field

from bots import (
    Agent,
    Event,
    FunctionNode,
    FunctionTool,
    McpToolset,
    ModelReply,
    Retry,
    Workflow,
    adk,
    exit_loop,
)
from bots.testing import call, finish
from core.nodes.listed import ListedToolNode
from core.toolsets import Toolset, ToolUnavailable

LEAVES = ("function", "question", "flaky", "gated", "agent", "task", "leaver")
LEAVES += ("delegator", "hooked", "listed", "served")
LEAVES += ("adk_request", "adk_rerun", "adk_retry", "adk_confirmed", "adk_agent")


@dataclass
class Record:
    messages: list = field(default_factory=list)
    tools: list = field(default_factory=list)
    state: dict = field(default_factory=dict)
    tries: Counter = field(default_factory=Counter)
    url: str = "http://127.0.0.1:1/mcp"
    """That of the MCP server. A bot that is built with this one is never run."""


def digest(value):
    return zlib.crc32(json.dumps(value, sort_keys=True).encode())


def outcomes(turn):
    return "+".join(result.response.get("output", "denied") for result in turn.results)


class Patchy(Toolset):
    """Its tool is out of reach for one call in three."""

    def __init__(self, tool, record):
        self.name, self.known, self.tries = tool.name, [tool], record.tries

    async def tools(self, *, fresh=False):
        self.tries[self.name] += fresh
        if fresh and self.tries[self.name] % 3 == 1:
            raise ToolUnavailable
        return self.known


class Leaves:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.kinds = []
        self.scripts = {}
        self.denied = set()
        self.served = {}
        """The builders of the tools that an MCP server has to offer, by name."""

    def _name(self, kind):
        self.kinds.append(kind)
        return f"n{len(self.kinds)}"

    def _tool(self, name, gated, kind=FunctionTool):
        """A tool's builder, and a function that predicts one call's outcome."""
        if gated and self.random.random() < 0.3:
            self.denied.add(name)

        def build(record):
            async def run():
                record.tools.append(name)
                return name

            return kind(run, name=name, require_confirmation=gated)

        def predict(record):
            if name in self.denied:
                return "denied"
            record.tools.append(name)
            return name

        return build, predict

    def _function(self, name, _):
        def run(node_input):
            return Event(message=f"{name} ran", output=digest(node_input), state={name: 1})

        def predict(value, record):
            record.messages.append(f"{name} ran")
            record.state[name] = 1
            return digest(value), False

        return lambda _: FunctionNode(run, name=name), predict

    def _question(self, name, _):
        async def run(ctx, node_input):
            yield Event(message=f"{name} began")
            yield [digest(node_input), ctx.ask(f"{name} asks"), ctx.ask(f"{name} offers", bool)]

        def predict(value, record):
            record.messages += [f"{name} began", f"{name} asks"]
            return [digest(value), f"re {name}", True], False

        return lambda _: FunctionNode(run, name=name), predict

    def _flaky(self, name, _):
        def build(record):
            async def run(node_input):
                record.tries[name] += 1
                if record.tries[name] % 2:
                    raise ConnectionError
                return digest(node_input)

            return FunctionNode(run, name=name, retry=Retry(attempts=20))

        return build, lambda value, _: (digest(value), False)

    def _gated(self, name, _):
        tool, outcome = self._tool(f"{name}_gated", True)

        def build(record):
            yes = FunctionNode(lambda node_input: node_input, name="yes")
            no = FunctionNode(lambda: "denied", name="no")
            routes = {"approved": yes, "denied": no}
            return Workflow(name=name, edges=[("START", tool(record), routes)])

        return build, lambda _, record: (outcome(record), False)

    def _agent(self, name, _, kind=Agent, tool_kind=FunctionTool, **options):
        tools = [self._tool(f"{name}_free", False), self._tool(f"{name}_gated", True, tool_kind)]

        def reply(request):
            if request.history[-1].results:
                return f"{name} got {outcomes(request.history[-1])}"
            return call(f"{name}_free"), call(f"{name}_gated")

        def predict(_, record):
            text = f"{name} got {'+'.join(outcome(record) for _, outcome in tools)}"
            record.state[name] = answer(text, record)
            return text, False

        def build(record):
            own = [tool(record) for tool, _ in tools]
            return kind(name=name, tools=own, output_key=name, **options)

        self.scripts[name] = reply
        return build, predict

    def _task(self, name, _):
        tool, outcome = self._tool(f"{name}_gated", True)

        def reply(request):
            last = request.history[-1]
            if last.results:
                return finish(result=outcomes(last))
            return call(f"{name}_gated") if last.text == f"re {name}" else f"{name} asks"

        def predict(_, record):
            record.messages.append(f"{name} asks")
            return outcome(record), False

        self.scripts[name] = reply
        return lambda record: Agent(name=name, mode="task", tools=[tool(record)]), predict

    def _delegator(self, name, _):
        """It calls a task sub-agent, and then a single-turn one."""
        first, second = self._name("task"), self._name("agent")
        builds, predicts = zip(
            self._task(first, None), self._agent(second, None, mode="single_turn"), strict=True
        )

        def reply(request):
            if not (results := request.history[-1].results):
                return call(first, request="ask")
            if results[0].call.name == first:
                return call(second, request=results[0].response["output"])
            return f"{name} got {results[0].call.args['request']}, {outcomes(request.history[-1])}"

        def predict(_, record):
            outputs = [as_tool(one, None, record) for one in predicts]
            return answer(f"{name} got {', '.join(outputs)}", record), False

        self.scripts[name] = reply
        return lambda record: Agent(name=name, sub_agents=[b(record) for b in builds]), predict

    def _hooked(self, name, _):
        """Callbacks make its first reply, stand in for its failing tool, and change its answer."""

        async def before(ctx, request):
            return None if request.history[-1].results else ModelReply(calls=[call(name)])

        async def after(ctx, reply):
            return None if reply.calls else f"{reply.text}!"

        def build(record):
            async def fail():
                record.tools.append(name)
                raise KeyError

            return Agent(
                name=name,
                tools=[FunctionTool(fail, name=name, require_confirmation=True)],
                before_model_callback=before,
                after_model_callback=after,
                on_tool_error_callback=lambda tool, args, ctx, error: type(error).__name__,
            )

        def predict(_, record):
            record.tools.append(name)
            return answer(f"{name} got KeyError!", record), False

        self.scripts[name] = lambda request: f"{name} got {outcomes(request.history[-1])}"
        return build, predict

    def _listed(self, name, _):
        tool, outcome = self._tool(f"{name}_gated", True)

        def listed(record):
            toolset = Patchy(tool(record), record)
            return toolset, ListedToolNode(toolset, toolset.name, name=toolset.name, gated=True)

        return self._from_toolset(name, listed, outcome)

    def _served(self, name, _):
        tool = f"{name}_gated"
        self.served[tool], outcome = self._tool(tool, True, lambda function, **_: function)

        def served(record):
            toolset = McpToolset(url=record.url, tool_filter=[tool])
            return toolset, toolset.tool(tool)

        return self._from_toolset(name, served, outcome)

    def _from_toolset(self, name, make, outcome):
        """A toolset's tool is called as a step, and then by an agent."""

        def reply(request):
            last = request.history[-1]
            return f"{name} got {outcomes(last)}" if last.results else call(f"{name}_gated")

        def build(record):
            toolset, step = make(record)
            agent = Agent(name=name, tools=[toolset])
            routes = {"approved": agent, "denied": agent}
            return Workflow(name=f"{name}_flow", edges=[("START", step, routes)])

        def predict(_, record):
            outcome(record)
            return answer(f"{name} got {outcome(record)}", record), False

        self.scripts[name] = reply
        return build, predict

    def _adk_request(self, name, _):
        """It runs once, and its two answers are its output."""

        def build(record):
            async def run():
                yield adk.Event(message=f"{name} began", state={name: 1})
                yield adk.RequestInput(interrupt_id="typed", message=f"{name} asks")
                yield adk.RequestInput(
                    interrupt_id="pressed", message=f"{name} offers", response_schema=bool
                )
                record.tools.append(name)

            return adk.node(run, name=name)

        def predict(_, record):
            record.messages += [f"{name} began", f"{name} asks"]
            record.tools.append(name)
            record.state[name] = 1
            return {"typed": f"re {name}", "pressed": True}, False

        return build, predict

    def _adk_rerun(self, name, _):
        """It runs again from scratch after each answer, in a thread."""

        def run(ctx, node_input):
            yield adk.Event(message=f"{name} began")
            if "typed" not in ctx.resume_inputs:
                yield adk.RequestInput(interrupt_id="typed", message=f"{name} asks")
            elif "pressed" not in ctx.resume_inputs:
                yield adk.RequestInput(
                    interrupt_id="pressed", message=f"{name} offers", response_schema=bool
                )
            else:
                yield [digest(node_input), ctx.resume_inputs]

        def predict(value, record):
            record.messages += [f"{name} began", f"{name} asks", f"{name} began", f"{name} began"]
            return [digest(value), {"typed": f"re {name}", "pressed": True}], False

        return lambda _: adk.node(run, name=name, rerun_on_resume=True), predict

    def _adk_retry(self, name, _):
        """It fails once before its question, and once after."""

        def run(ctx):
            if ctx.attempt_count < 2 + len(ctx.resume_inputs):
                raise ConnectionError
            if not ctx.resume_inputs:
                return adk.RequestInput(interrupt_id="typed", message=f"{name} asks")
            return [ctx.attempt_count, ctx.resume_inputs["typed"]]

        def predict(_, record):
            record.messages.append(f"{name} asks")
            return [3, f"re {name}"], False

        retry = adk.RetryConfig(max_attempts=3, jitter=0, exceptions=["ConnectionError"])
        return lambda _: adk.node(run, name=name, rerun_on_resume=True, retry_config=retry), predict

    def _adk_confirmed(self, name, _):
        """The user confirms a function node."""
        confirmed, outcome = self._tool(f"{name}_gated", True, adk.node)

        def told(node_input):
            return "denied" if isinstance(node_input, dict) else node_input

        return (
            lambda record: adk.Workflow(name=name, edges=[(adk.START, confirmed(record), told)]),
            lambda _, record: (outcome(record), False),
        )

    def _adk_agent(self, name, _):
        """The user confirms its tool."""
        return self._agent(name, None, adk.LlmAgent, adk.FunctionTool)

    def _leaver(self, name, _):
        self.scripts[name] = lambda _: call("exit_loop")
        return (
            lambda _: Agent(name=name, tools=[exit_loop]),
            lambda _, record: (None, record.tries["loops"] > 0),
        )


def answer(text, record):
    """Inside a tool call, an agent's answer is not sent."""
    if not record.tries["calls"]:
        record.messages.append(text)
    return text


def as_tool(predict, value, record):
    """The output of a node that an agent calls, which no loop around that agent can be left by."""
    loops, record.tries["loops"] = record.tries["loops"], 0
    record.tries["calls"] += 1
    output, _ = predict(value, record)
    record.tries["calls"] -= 1
    record.tries["loops"] = loops
    return output

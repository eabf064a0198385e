"""Random bots, each with a plain recursive account of what it should do.

A maker returns a function that builds its node, and one that predicts a visit: given the input, it
notes the messages and tool runs in a `Record`, and returns the output and whether a loop is left.
"""

import asyncio

from bots import (
    Agent,
    AgentTool,
    ConditionalAgent,
    Event,
    FunctionNode,
    Join,
    LlmConditionalAgent,
    LoopAgent,
    Map,
    ParallelAgent,
    SequentialAgent,
    Workflow,
    adk,
)
from bots.testing import call
from tests.core.leaves import LEAVES, Leaves, Record, answer, as_tool, digest, outcomes

BRANCHES = ("sequence", "loop", "parallel", "map", "rule", "router", "chain", "join", "cycle")
BRANCHES += ("awaited", "gathered", "called", "transfer", "offered")
BRANCHES += ("adk_join", "adk_worker", "adk_parent")


class Nesting(Leaves):
    def __init__(self, seed):
        super().__init__(seed)
        self.build, self.predict = self._node(3, BRANCHES, BRANCHES[seed % len(BRANCHES)])

    def _node(self, depth, branches, kind=None):
        kind = kind or self.random.choice(LEAVES + branches if depth else LEAVES)
        name = self._name(kind)
        if kind in ("map", "adk_worker"):  # a cycle counts laps in the state, which items share
            branches = tuple(other for other in branches if other != "cycle")
        maker = getattr(self, f"_{kind}")
        build, predict = maker(name, lambda: self._node(depth - 1, branches))
        if self.random.random() > 0.2:
            return build, predict

        def with_callbacks(record):
            async def before(ctx):  # One in a thread could be cut off by a restart, and rerun.
                record.tools.append(f"{name} before")

            return SequentialAgent(
                name=f"{name}_around",
                sub_agents=[build(record)],
                before_callback=before,
                after_callback=lambda ctx: f"{name} after",
            )

        def predict_callbacks(value, record):
            record.tools.append(f"{name} before")
            output, leaving = predict(value, record)
            record.messages.append(f"{name} after")
            return output, leaving and record.tries["loops"] > 0

        return with_callbacks, predict_callbacks

    def _sequence(self, name, child):
        builds, predicts = zip(child(), child(), child(), strict=True)
        return (
            lambda record: SequentialAgent(name=name, sub_agents=[b(record) for b in builds]),
            lambda value, record: _in_turn(predicts, value, record),
        )

    def _loop(self, name, child):
        builds, predicts = zip(child(), child(), strict=True)

        def build(record):
            return LoopAgent(name=name, sub_agents=[b(record) for b in builds], max_iterations=2)

        def predict(value, record):
            record.tries["loops"] += 1
            output, _ = _in_turn(predicts * 2, value, record)
            record.tries["loops"] -= 1
            return output, False

        return build, predict

    def _parallel(self, name, child):
        builds, predicts = zip(child(), child(), strict=True)
        return (
            lambda record: ParallelAgent(name=name, sub_agents=[b(record) for b in builds]),
            lambda value, record: _side_by_side(builds, predicts, value, record),
        )

    def _join(self, name, child, graph=Workflow, join=Join):
        builds, predicts = zip(child(), child(), strict=True)

        def build(record):
            return graph(name=name, edges=[("START", [b(record) for b in builds], join(name="j"))])

        def predict(value, record):
            output, leaving = _side_by_side(builds, predicts, value, record)
            return None if leaving else output, leaving

        return build, predict

    def _adk_join(self, name, child):
        return self._join(name, child, adk.Workflow, adk.JoinNode)

    def _map(self, name, child, graph=Workflow, over=Map):
        (inner, each), concurrency = child(), self.random.choice([1, 2])

        def build(record):
            split = FunctionNode(lambda node_input: [node_input, name], name="split")
            mapped = over(name="each", node=inner(record), concurrency=concurrency)
            return graph(name=name, edges=[("START", split, mapped)])

        def predict(value, record):
            outputs, leaving = zip(each(value, record), each(name, record), strict=True)
            return list(outputs), any(leaving)

        return build, predict

    def _adk_worker(self, name, child):
        def worker(name, node, concurrency):
            return adk.node(node, parallel_worker=True, max_parallel_workers=concurrency)

        return self._map(name, child, adk.Workflow, worker)

    def _adk_parent(self, name, child):
        """It asks between two children, and takes the second's output for its own."""
        (first, before), (second, after) = child(), child()

        def build(record):
            one, other = first(record), second(record)

            async def run(ctx, node_input):
                value = await ctx.run_node(one, node_input)
                if not ctx.resume_inputs:
                    return adk.RequestInput(message=f"{name} asks")
                await ctx.run_node(other, value, use_as_output=True)
                return None

            return adk.node(run, name=name, rerun_on_resume=True)

        def predict(value, record):
            value, left = before(value, record)
            record.messages.append(f"{name} asks")
            value, leaving = after(value, record)
            return value, left or leaving

        return build, predict

    def _rule(self, name, child):
        (yes, if_odd), (no, if_even) = child(), child()

        def build(record):
            return ConditionalAgent(
                name=name,
                condition=lambda ctx: digest(ctx.input) % 2,
                if_agent=yes(record),
                else_agent=no(record),
            )

        return build, lambda value, record: (if_odd if digest(value) % 2 else if_even)(
            value, record
        )

    def _router(self, name, child):
        inner, predict = child()

        def build(record):
            routes = {"this": inner(record), "that": Agent(name="unscripted")}
            return LlmConditionalAgent(name=name, instruction="Pick.", routes=routes)

        self.scripts[name] = lambda _: "This."
        return build, predict

    def _chain(self, name, child):
        (first, before), (second, after) = child(), child()

        def predict(value, record):
            value, leaving = before(value, record)
            return (None, True) if leaving else after(value, record)

        return lambda r: Workflow(name=name, edges=[("START", first(r), second(r))]), predict

    def _cycle(self, name, child):
        inner, body = child()

        async def lap(ctx, node_input):
            ctx.state[name] = not ctx.state.get(name)
            return Event(output=node_input, route=ctx.state[name])

        def build(record):
            node, end = inner(record), FunctionNode(lambda node_input: node_input, name="end")
            return Workflow(name=name, edges=[("START", node, lap, {True: node, False: end})])

        def predict(value, record):
            while True:
                value, leaving = body(value, record)
                if leaving:
                    return None, True
                record.state[name] = not record.state.get(name)
                if not record.state[name]:
                    return value, False

        return build, predict

    def _awaited(self, name, child):
        builds, predicts = zip(child(), child(), strict=True)

        def build(record):
            first, second = (b(record) for b in builds)

            async def run(ctx, node_input):
                for node in (first, second, first):
                    node_input = await ctx.run_node(node, node_input)
                yield Event(message=f"{name} ended", output=node_input)

            return FunctionNode(run, name=name)

        def predict(value, record):
            left = False
            for one in (*predicts, predicts[0]):
                value, leaving = one(value, record)
                left |= leaving
            record.messages.append(f"{name} ended")
            return value, left

        return build, predict

    def _gathered(self, name, child):
        builds, predicts = zip(child(), child(), strict=True)

        def build(record):
            nodes = [b(record) for b in builds]

            async def run(ctx, node_input):
                outputs = await asyncio.gather(*(ctx.run_node(one, node_input) for one in nodes))
                return {one.name: output for one, output in zip(nodes, outputs, strict=True)}

            return FunctionNode(run, name=name)

        return build, lambda value, record: _side_by_side(builds, predicts, value, record)

    def _called(self, name, child):
        inner, body = child()

        def reply(request):
            if results := request.history[-1].results:
                return f"{name} got {results[0].response['output']}"
            return call("inner", request="asked")

        def rewrite(tool, args, tool_context):
            args["request"] += "!"

        def build(record):
            return Agent(
                name=name,
                tools=[AgentTool(inner(record), name="inner", input_schema=str)],
                before_tool_callback=rewrite,
                after_tool_callback=lambda tool, args, ctx, response: digest(response),
            )

        def predict(_, record):
            return answer(f"{name} got {digest(as_tool(body, 'asked!', record))}", record), False

        self.scripts[name] = reply
        return build, predict

    def _offered(self, name, child):
        """A bare function node is the tool, and the model supplies its parameter."""
        inner, body = child()

        def reply(request):
            last = request.history[-1]
            return f"{name} got {outcomes(last)}" if last.results else call("run", number=7)

        def build(record):
            node = inner(record)

            async def run(ctx, number: int):
                return str(digest(await ctx.run_node(node, number)))

            return Agent(name=name, tools=[FunctionNode(run)])

        def predict(_, record):
            return answer(f"{name} got {digest(as_tool(body, 7, record))}", record), False

        self.scripts[name] = reply
        return build, predict

    def _transfer(self, name, child):
        """The conversation goes to a sub-agent, which hands it to its peer."""
        inner, predict = child()

        def build(record):
            peer = SequentialAgent(name="peer", sub_agents=[inner(record)])
            return Agent(name=name, sub_agents=[Agent(name=f"{name}_first"), peer])

        self.scripts[name] = lambda _: call("transfer_to_agent", agent_name=f"{name}_first")
        self.scripts[f"{name}_first"] = lambda _: call("transfer_to_agent", agent_name="peer")
        return build, lambda value, record: _in_turn([predict], value, record)


def _in_turn(predicts, value, record):
    last = None
    for predict in predicts:
        output, leaving = predict(value if last is None else last, record)
        last = last if output is None else output
        if leaving:
            return last, True
    return last, False


def _side_by_side(builds, predicts, value, record):
    outputs, leaving = zip(*(predict(value, record) for predict in predicts), strict=True)
    names = [build(Record()).name for build in builds]
    return dict(zip(names, outputs, strict=True)), any(leaving)

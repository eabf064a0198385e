"""A node that is an author's function.

The function runs again from its top after a crash, a retry or an answer, or when a concurrent
branch has outdated the state that it read. Its frame keeps what it has said and been told.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from contextlib import aclosing
from functools import partial
from typing import Any, Unpack, cast

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from core import functions
from core.attachments import Attachment, checked_files, for_sending
from core.cleaning import valid_text
from core.context import Context
from core.digest import digest
from core.effects import allow_children, apply_once, outdated
from core.errors import ConfigError, RunError
from core.events import Event
from core.frames import Answer, Asking, FunctionFrame, Unused
from core.functions import REQUIRED, Signature
from core.history import node_of
from core.introspection import awaited_names, mentioned
from core.nodes.base import Node, Options
from core.nodes.delegate import AgentTool
from core.nodes.dynamic import Children, Outdated, count_step
from core.nodes.tool import ToolNode
from core.nodes.visit import Result, Visit
from core.pauses import NotYet, Pauses
from core.questions import Misread, Replay, Unanswered
from core.request import Request
from core.run import Waiting
from core.schemas import refusal
from core.session import LongWait, Pending
from core.tools import FunctionTool
from core.values import as_text, copied, stored

MAX_UNUSED_ANSWERS = 3

NodeLike = Node | FunctionTool | Callable[..., Any]


class FunctionNode(Node):
    """A plain function in a graph becomes one of these. Make it yourself to give it options."""

    kind = "function"

    def __init__(
        self, function: Callable[..., Any], *, name: str | None = None, **options: Unpack[Options]
    ) -> None:
        self._function = function
        self._signature = signature = Signature(function)
        options.setdefault("description", signature.doc.partition("\n")[0])
        super().__init__(name or signature.name, **options)
        try:
            self._adapters = {p.name: TypeAdapter(p.annotation) for p in signature.parameters}
        except PydanticUserError as error:
            raise ConfigError(
                f"The parameters of {self.name} come from JSON. Annotate them with JSON types "
                "or pydantic models."
            ) from error
        inputs = [p.annotation for p in signature.parameters if p.name == "node_input"]
        self.input_type = inputs[0] if inputs else Any
        returns = signature.returns
        yields = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
        self.output_type = Any if yields or returns is Event or returns is None else returns

    @property
    def children(self) -> Sequence[Node]:
        """Those that its code names, if it uses `ctx.run_node`. Some may be defined after it."""
        named = mentioned(self._function, "run_node")
        nodes = [as_node(one) for one in named if isinstance(one, Node | FunctionTool)]
        return list({node.name: node for node in nodes}.values())

    def takes(self) -> Any:
        parameters = self._signature.parameters
        return self.input_type if "node_input" in self._adapters else parameters

    def speakers(self) -> int:
        return 0

    def awaited_names(self) -> set[str] | None:
        ctx = self._signature.context
        return awaited_names(self._function, ctx) if ctx else set()

    async def run(self, visit: Visit) -> Result:
        frame = cast(FunctionFrame, visit.frame)
        if frame.pop("sent", 0):
            frame["said"] = _logged_messages(visit)
        if "answers" not in frame and (attachments := visit.run.progress.attachments):
            frame.setdefault("attachments", copied(attachments))
        if "answers" not in frame and visit.run.progress.by_voice:
            frame["heard"] = True
        while True:
            if "asking" in frame:
                _await_answer(visit, frame)
            if "pausing" in frame:
                _await_pause(visit, frame)
            try:
                if result := await self._advance(visit, frame):
                    return result
            except NotYet as stop:
                frame.setdefault("pauses", {})[stop.key], frame["pausing"] = stop.pause, stop.key
            visit.run.proceed()

    async def _advance(self, visit: Visit, frame: FunctionFrame) -> Result | None:
        """Run the function to its end, or else prepare the question at which it stops."""
        answers = [Answer(text=a) if isinstance(a, str) else a for a in frame.get("answers", [])]
        files = [Attachment(**one) for one in frame.get("attachments", ())]
        replay = Replay(answers, (), files, "heard" in frame)
        try:
            return await self._call(visit, frame, replay)
        except Unanswered as stop:
            pause = stop
        changed = replay.has_unused_answers and not isinstance(pause, Misread)
        if changed and replay.times and "times" in frame:
            # The clock alone may have changed the question, so try the time at which it was put.
            rewound = Replay(answers, frame["times"], files, "heard" in frame)
            try:
                return await self._call(visit, frame, rewound)
            except Unanswered as stop:
                if isinstance(stop, Misread) or not rewound.has_unused_answers:
                    pause, replay = stop, rewound
        _prepare_question(visit, frame, pause, replay.passed)
        if replay.times:
            frame["times"] = replay.times
        return None

    def _arguments(self, visit: Visit, ctx: Context) -> dict[str, Any]:
        arguments = {}
        for parameter in self._signature.parameters:
            name = parameter.name
            if name == "node_input":
                if visit.input is None and parameter.default is not REQUIRED:
                    continue
                value = ctx.input
            elif visit.by_name and name in visit.input:
                value = ctx.input[name]
            elif name in ctx.state:
                value = ctx.state[name]
            elif parameter.default is not REQUIRED:
                continue
            else:
                raise RunError(
                    f"{self.name} needs {name!r}, which is not in the state. Set it earlier, give "
                    "it a default, or name it node_input to get the previous node's output."
                )
            try:
                arguments[name] = self._converted(name, value)
            except ValidationError as error:
                why = refusal(error)["error"]
                raise RunError(
                    f"The {name} of {self.name} does not fit its type. {why} Change the "
                    "annotation, or the node that supplies the value."
                ) from error
        return self._signature.with_context(arguments, ctx)

    def _converted(self, parameter: str, value: Any) -> Any:
        return self._adapters[parameter].validate_python(value)

    async def _call(self, visit: Visit, frame: FunctionFrame, replay: Replay) -> Result | None:
        """One pass through the function. None if it was outdated, and has to be made again."""
        pauses = Pauses(frame.get("pauses", {}))
        ctx = visit.context(replay=replay, pauses=pauses, state=frame.get("state"))
        try:
            return await self._pass(visit, frame, ctx)
        except Outdated:
            if "runs" in frame:  # It sees the state of before, which may never stop clashing.
                count_step(visit)
            return None
        except (Unanswered, NotYet):
            visit.run.proceed()
            apply_once(ctx, frame)  # It may be waiting for the very trigger that it scheduled.
            raise

    async def _pass(self, visit: Visit, frame: FunctionFrame, ctx: Context) -> Result:
        children = Children(visit, ctx)
        allow_children(ctx, partial(self._start, children))
        async with children.supervised():
            output = await self._stream(visit, frame, ctx)
        await visit.hold_shared(ctx)
        if outdated(ctx):
            raise Outdated
        visit.void_children(for_good=True)
        apply_once(ctx, frame)
        route = None if ctx.route is None else self._route(ctx.route)
        return Result(output, route, visit.conclude(ctx, output=output, route=route))

    def _start(
        self, children: Children, given: NodeLike, input: Any, key: str
    ) -> Coroutine[Any, Any, Any]:
        node = as_node(given)
        return children.start(node, input, key, foreseen=self.child(node.name) is given)

    def _invoke(self, visit: Visit, ctx: Context) -> Coroutine[Any, Any, Any]:
        return functions.call(self._function, **self._arguments(visit, ctx))

    async def _stream(self, visit: Visit, frame: FunctionFrame, ctx: Context) -> Any:
        """Run the author's code, sending its messages as they come. Gives its output."""
        returned = await self._invoke(visit, ctx)
        output = None
        messages: Counter[str] = Counter()
        async with aclosing(functions.values(returned)) as values:
            async for value in values:
                if isinstance(value, list | tuple) and any(isinstance(v, Event) for v in value):
                    raise RunError(f"{self.name} gave several events at once. Yield each one.")
                event = value if isinstance(value, Event) else Event(output=value)
                if event.output is not None:
                    if output is not None:
                        raise RunError(
                            f"{self.name} gave a second output. A visit has one; to say more to "
                            "the user, yield Event(message=...)."
                        )
                    output = stored(event.output, f"The output of {self.name}")
                if event.route is not None:
                    ctx.route = self._route(event.route)
                if event.state:
                    ctx.state.update(event.state)
                if event.message or event.attachments:
                    await visit.hold_shared(ctx)
                    if outdated(ctx):
                        raise Outdated
                    _say_once(visit, frame, event, messages)
        return output

    def _route(self, route: Any) -> Any:
        route = stored(route, f"The route of {self.name}")
        if not all(isinstance(r, str | int) for r in (route if type(route) is list else [route])):
            raise RunError(f"{self.name} emitted the route {route!r}. Use str, int or bool.")
        return route


def as_node(given: NodeLike) -> Node:
    if isinstance(given, Node):
        return given
    if isinstance(given, AgentTool):
        raise ConfigError(f"The AgentTool {given.name} is for an agent's tools. Use its node here.")
    return ToolNode(given) if isinstance(given, FunctionTool) else FunctionNode(given)


def _await_pause(visit: Visit, frame: FunctionFrame) -> None:
    """End the sleep or the wait at which the function stopped, or wait on."""
    run, pause = visit.run, frame["pauses"][frame["pausing"]]
    name, until, now = pause["trigger"], pause["until"], run.setup.clock()
    run.proceed()
    known = run.progress.waits.get(visit.path)
    if name and (trigger := run.host.take_trigger(name, until)):
        pause["data"], due = trigger.data, trigger.due
        visit.emit(kind="trigger", data={"name": name}, output=trigger.data)
    elif until is not None and (until <= now or (known and known.over)):
        due = until
    else:
        run.progress.wait(visit.path, LongWait(trigger=name, until=until))
        raise Waiting
    pause["late"] = max(0.0, now - due)
    run.progress.end_wait(visit.path, pause["late"])
    del frame["pausing"]


def _say_once(visit: Visit, frame: FunctionFrame, event: Event, this_pass: Counter[str]) -> None:
    """Send it, unless an earlier pass has sent the same words and files' names as often."""
    message = valid_text(as_text(event.message))
    files = checked_files(event.attachments, visit.name)
    key = digest("\0".join([message, *(file.name for file in files)]), size=8)
    said = frame.setdefault("said", {})
    this_pass[key] += 1
    if this_pass[key] > said.get(key, 0):
        said[key] = this_pass[key]
        visit.emit(message=message or None, attachments=for_sending(files))


def _logged_messages(visit: Visit) -> dict[str, int]:
    here = (e for e in visit.run.events if (e.run, e.path) == (visit.run.number, visit.path))
    return dict(Counter(digest(event.message, size=8) for event in here if event.message))


def _prepare_question(visit: Visit, frame: FunctionFrame, pause: Unanswered, kept: int) -> None:
    """Drop the answers that came after this point, since they may have depended on it."""
    question, answers = pause.question, frame.setdefault("answers", [])
    dropped = len(answers) - kept
    del answers[kept:]
    asking = Asking(
        prompt=question.prompt,
        question=question.prompt,
        type=question.type,
        choices=list(question.choices),
        share_contact=question.share_contact,
    )
    if isinstance(pause, Misread):
        closed = question.choices and not question.other
        key = "answer_not_a_choice" if closed else "answer_invalid"
        asking["prompt"] = f"{visit.run.host.text(key, why=pause.why)}\n\n{question.prompt}"
        asking["again"] = dropped == 1
    elif dropped:
        if "unused" not in frame or frame["unused"]["position"] < kept:
            frame["unused"] = Unused(position=kept, count=0)
        frame["unused"]["count"] += 1
        if frame["unused"]["count"] > MAX_UNUSED_ANSWERS:
            raise RunError(
                f"The question of {visit.name} changes each time that it is answered, and is now "
                f"{question.prompt!r}. An answer counts only for the same prompt and choices, so "
                "work out the part that varies in an earlier node."
            )
    frame["asking"] = asking


def _await_answer(visit: Visit, frame: FunctionFrame) -> None:
    """Put the question once, then take a pressed button or a typed reply."""
    asking, run = frame["asking"], visit.run
    if "request" not in asking:
        visit.take_floor(asking["prompt"], exact=not asking.get("again"))
        if asking["choices"]:
            card = Request(
                kind="choice", by="user", title=asking["prompt"], choices=asking["choices"]
            )
            asking["request"] = visit.open(card, {"choices": asking["choices"]})
        else:
            asking["request"] = ""
            visit.emit(message=asking["prompt"], data={"share_contact": asking["share_contact"]})
    outcome, _ = run.progress.take_answer(asking["request"]) or ("", "")
    if outcome.isdigit():
        message = visit.take_words(Pending(text=asking["choices"][int(outcome)]))
    else:
        message = visit.hear()
        run.host.void(visit.path)
        run.progress.take_answer(asking["request"])
    prompt = asking.get("question", asking["prompt"])
    answer = Answer(text=message.text, prompt=prompt, choices=asking["choices"])
    if message.attachments:
        answer["attachments"] = copied(message.attachments)
    if "type" in asking:
        answer["type"] = asking["type"]
    if message.heard:
        answer["heard"] = True
    frame.setdefault("answers", []).append(answer)
    given = [one for one in frame["answers"] if not (isinstance(one, str) or one.get("choices"))]
    run.progress.note_source(node_of(visit.path), heard=any("heard" in one for one in given))
    del frame["asking"]

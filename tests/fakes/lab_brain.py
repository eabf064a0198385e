"""Plays a competent model for the lab bot. It keeps no state, so it serves any number of chats."""

import re

from core.model import FINISH_TASK, ModelReply, ToolCall

WORD = r"[A-Z][^\W\d_]*(?:['-][^\W\d_]+)*"
NAME = rf"{WORD}(?: {WORD})+"
DATE = r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|\d\d? [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d\d?, \d{4}"
PATTERNS = {
    "name": re.compile(rf"(?:(?i:i am|i'm|name is|this is|it's|correction:) |^)({NAME})", re.M),
    "phone_number": re.compile(rf"{DATE}|([+(]?\d[\d ()-]{{5,}}\d)"),
    "date_of_birth": re.compile(f"({DATE})"),
}
QUESTIONS = {
    "name": "What is your full name?",
    "phone_number": "What is your phone number?",
    "date_of_birth": "What is your date of birth?",
}


def lab_brain(request):
    """A `ModelRequest` in, a `ModelReply` out."""
    tools = {tool.name: tool for tool in request.tools}
    if FINISH_TASK in tools:
        return intake(request.history, tools[FINISH_TASK].parameters["properties"])
    results = [result for turn in request.history for result in turn.results]
    if not results:
        free = [name for name, tool in tools.items() if not tool.parameters.get("required")]
        return ModelReply(calls=[ToolCall(free[0])]) if free else ModelReply("How can I help?")
    response = results[-1].response
    if "error" in response:
        return ModelReply(f"I'm sorry, I can't share your orders. {response['error']}")
    lines = "\n".join(f"- {value}" for value in leaves(response))
    return ModelReply(f"Here are your orders and how to prepare:\n\n{lines}")


def intake(history, fields):
    details = {}
    for turn in history:
        if any(call.name == FINISH_TASK for call in turn.calls):
            details = {}
        if turn.role == "user":
            for field in fields:
                if found := [value for value in PATTERNS[field].findall(turn.text) if value]:
                    details[field] = found[-1]
    if missing := [field for field in fields if field not in details]:
        return ModelReply(QUESTIONS[missing[0]])
    return ModelReply(calls=[ToolCall(FINISH_TASK, details)])


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [] if value is None else [value]

"""The longest that one conversation's input keeps a server's event loop from all the others."""

import asyncio
import itertools
import sys
from functools import reduce

from core.model import ToolCall
from tests.benchmarks.subjects import STALLS
from tests.benchmarks.whole_process import served
from tests.waiting import until

RAGGED_TABLE = "|a" * 600 + "\n" + "|-" * 600 + "\n" + "x\n" * 700

# What a person sends, which the model echoes.
MESSAGES = {
    "a ragged table": [RAGGED_TABLE],
    "a hundred messages of U+FDFA": ["\ufdfa" * 4096] * 100,
    "a paste that Telegram cut in two": ["word " * 819, "word " * 181],
    "unclosed marks": ["*[`_" * 950],
    "nested quotes and lists": ["> - " * 950 + "x"],
}
# What the model does when a person sends the name.
REPLIES = {
    "an argument nested 194 deep": ToolCall(
        "keep", {"value": reduce(lambda inner, _: {"a": inner}, range(194), 1)}
    ),
    "a result of 200 KB": ToolCall("read", {"characters": 200_000}),
    "a result of 200 KB in rows": ToolCall("query", {"rows": 4500}),
    "256 sync tools that hang": [ToolCall("hang", {"number": number}) for number in range(256)],
    "a reply of a million ampersands": "&" * 1_000_000,
    "a very long reply in Markdown": "Some **bold** words, and a [link](https://a.example).\n\n"
    * 3500,
}


def brain(request):
    last = request.history[-1]
    return "Done." if last.results else REPLIES.get(last.text, last.text)


async def stall(inputs=None):
    """Each input, or the first few, comes from a new person on each platform, who then cancels."""
    cases = [*MESSAGES.items(), *((name, [name]) for name in REPLIES)][:inputs]
    users, longest = itertools.count(1), {}
    async with served("bots", bot="troubled", brain=brain) as world:
        telegram, slack = world.telegram, world.slack

        async def on_telegram(texts):
            user = next(users)
            for text in texts:
                telegram.say(user, text)
            await until(lambda: telegram.sent(user), 30)
            telegram.say(user, "/cancel")

        async def on_slack(texts):
            user = f"U0P{next(users)}"
            for text in texts:
                await slack.dm(user, text)
            await until(lambda: slack.messages(slack.direct(user)), 30)
            await slack.dm(user, "!cancel")

        # A first call makes the libraries finish loading, whatever it holds.
        await asyncio.gather(on_telegram(["**Hello**"]), on_slack(["**Hello**"]))
        await asyncio.sleep(0.5)
        world.server.warmed_up()
        with STALLS.open() as stalls:
            stalls.read()
            for (name, texts), send in itertools.product(cases, (on_telegram, on_slack)):
                await send(texts)
                await asyncio.sleep(0.5)
                gaps = [tuple(map(float, line.split())) for line in stalls]
                longest[name, send] = gap, cpu = max(gaps, default=(0, 0))
                shown = f"{gap * 1000:.0f} ms, with {cpu * 1000:.0f} ms of CPU"
                print(f"{name}, {send.__name__}: {shown}", file=sys.stderr)
    return {"ms": max(longest.values())[0] * 1000}

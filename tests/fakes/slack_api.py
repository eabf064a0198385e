"""Slack's Web API, as strict as the real one about tokens, scopes, membership and limits."""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from tests.fakes import slack_rules as rules
from tests.fakes.slack_delivery import Delivery
from tests.fakes.slack_rules import Refused

HISTORY = {"C": "channels:history", "G": "groups:history", "D": "im:history"}
SCOPES = {"app_mentions:read", "chat:write", "commands", "im:write", "usergroups:read"}
OPTIONAL_SCOPES = {"users:read", "channels:read", "groups:read", "files:read", "files:write"}


@dataclass(eq=False)
class SlackMessage:
    """A message as it is now: an edit changes it in place."""

    channel: str
    ts: str
    user: str
    raw: dict = field(repr=False)
    """Its `text`, `blocks`, `metadata` and so on, as they were sent."""
    thread: str = ""
    to: str = ""
    """The only person who sees it, if it is ephemeral."""
    edits: int = 0
    notified: frozenset = frozenset()
    """Whom its mentions notified when it was posted. An edit notifies nobody."""
    streaming: bool = False
    at: float = field(default_factory=time.monotonic, repr=False)

    @property
    def text(self):
        """What a reader sees, but for the buttons."""
        shown = [rules.as_read(*text) for text in rules.texts(self.raw.get("blocks") or [])]
        return "\n".join(shown) if shown else self.raw.get("text", "")

    @property
    def buttons(self):
        """The labels."""
        return [button["text"]["text"] for button in self.elements]

    @property
    def elements(self):
        blocks = self.raw.get("blocks") or []
        return [e for block in blocks if block["type"] == "actions" for e in block["elements"]]

    @property
    def mentions(self):
        return rules.mentions(self.raw)

    def __repr__(self):
        return f"<{self.channel}/{self.thread or '-'} {self.user}: {self.text!r} {self.buttons}>"


class WebApi(Delivery):
    bot_token = "xoxb-fake-bot-token"
    app_token = "xapp-fake-app-token"
    bot_user = "U0BOT"
    team = "T0LAB"
    staff_channel = "C0STAFF"
    general = "C0GENERAL"

    def __init__(self):
        super().__init__()
        self.channels = {self.staff_channel: True, self.general: True}
        """Whether the bot is in each. Ids start with C if public, G if private, D if direct."""
        self.groups = {}
        """Each user group's members."""
        self.scopes = SCOPES | OPTIONAL_SCOPES | set(HISTORY.values())
        self.people = {}
        """Users' real names and locales. Any other user has left both unset."""
        self.limits = None
        """Set this to a `RateLimits` to have Slack's limits on posts and edits enforced."""
        self.used_scopes = set()
        self.calls = Counter()
        self.violations = []
        """Each limit that a request broke."""
        self.ephemerals = []
        self.modals = {}
        """The view that each user has open."""
        self.homes = {}
        """Each user's Home tab, as a message in no channel."""
        self.home_tab = True
        """Whether the app has one, and the event that says when it is opened."""
        self.members = defaultdict(list)
        """The people in each channel."""
        self.chaos = None
        """A function from a method's name to a fault for this call, or None. See `fail`."""
        self.on_message = None
        """Called with each message that the bot posts or edits."""
        self._faults = defaultdict(list)
        self._history = defaultdict(dict)
        self._watchers = defaultdict(list)
        self._triggers = {}
        self._closing = asyncio.Event()
        self._epoch = int(time.time())

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self._routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url = f"http://{self._address}/api/"
        self._session = aiohttp.ClientSession()
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        for task in self._background:
            task.cancel()
        await self.drop_sockets()
        await self._session.close()
        await self._runner.cleanup()

    def fail(self, method, fault, times=1):
        """Spoil the next calls of `method`.

        With no effect: 429 (retry after a second), another HTTP status, or an error code such as
        "is_archived". After taking effect: "hang", "drop" or "internal_error".
        """
        self._faults[method] += [fault] * times

    def _routes(self):
        return [
            web.route("*", "/api/{method}", self._serve_call),
            web.post("/respond/{ts}", self._serve_response),
            web.get("/link", self._serve_socket),
        ]

    def _next_fault(self, method):
        self.calls[method] += 1
        queued = self._faults[method]
        return queued.pop(0) if queued else None

    async def _serve_call(self, request):
        method = request.match_info["method"]
        args = dict(request.query)
        try:
            if request.content_type == "application/json" and request.can_read_body:
                args |= await request.json()
            else:
                args |= await request.post()
        except ConnectionError:
            return web.Response(status=400)  # The app was killed in mid-request.
        fault = self._next_fault(method) or (self.chaos and self.chaos(method))
        wait = 1 if fault == 429 else self.limits and self.limits.wait(method, args.get("channel"))
        if wait:
            body = {"ok": False, "error": "ratelimited"}
            return web.json_response(body, status=429, headers={"Retry-After": str(wait)})
        if isinstance(fault, int):
            return web.Response(status=fault, text="<h1>Error</h1>", content_type="text/html")
        try:
            if fault and fault not in ("hang", "drop", "internal_error"):
                raise Refused(fault)
            self._authenticate(method, request.headers.get("Authorization", ""))
            handler = getattr(self, "_api_" + method.replace(".", "_"), None)
            if not handler:
                raise Refused("unknown_method", method)
            body = {"ok": True, **handler(args)}
        except Refused as refusal:
            if refusal.rule:
                self.violations.append(f"{method}: {refusal.rule}")
            body = {"ok": False, "error": refusal.code}
        if fault == "hang":
            await self._closing.wait()
        elif fault == "drop" and request.transport:
            request.transport.abort()
        elif fault == "internal_error":
            body = {"ok": False, "error": fault}
        return web.json_response(body, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    async def _serve_response(self, request):
        """An interaction's `response_url`."""
        args = await request.json()
        if self._next_fault("response_url") == 429:
            return web.Response(status=429, text="rate_limited", headers={"Retry-After": "1"})
        message = next(m for m in self.ephemerals if m.ts == request.match_info["ts"])
        try:
            rules.check_message(args)
        except Refused as refusal:
            self.violations.append(f"response_url: {refusal.rule}")
            return web.Response(status=400, text=refusal.code)
        if args.get("replace_original"):
            message.raw = args
        else:
            self._whisper(message.channel, message.to, args)
        return web.Response(text="ok")

    def _whisper(self, channel, user, raw, thread=""):
        rules.check_message(raw)
        self.ephemerals.append(SlackMessage(channel, self._ts(), self.bot_user, raw, thread, user))
        return self.ephemerals[-1]

    def _authenticate(self, method, header):
        token = header.removeprefix("Bearer ")
        if token not in (self.bot_token, self.app_token):
            raise Refused("invalid_auth" if token else "not_authed")
        if (token == self.app_token) != (method == "apps.connections.open"):
            raise Refused("not_allowed_token_type")

    def _use(self, scope):
        if scope not in self.scopes:
            raise Refused("missing_scope")
        self.used_scopes.add(scope)

    def _channel(self, args, scope=None):
        channel = args.get("channel", "")
        member = self.channels.get(channel)
        if member is None or not (member or channel.startswith("C")):
            raise Refused("channel_not_found")
        self._use(scope or HISTORY[channel[0]])
        if not member:
            raise Refused("not_in_channel")
        return channel

    def _own(self, args):
        message = self._history[self._channel(args, "chat:write")].get(args.get("ts"))
        if not message or message.user != self.bot_user:
            raise Refused("cant_update_message" if message else "message_not_found")
        return message

    def _ts(self):
        seconds, micros = divmod(next(self._numbers), 1_000_000)
        return f"{self._epoch + seconds}.{micros:06}"

    def _add(self, channel, user, raw, thread=""):
        message = SlackMessage(channel, self._ts(), user, raw, thread)
        self._history[channel][message.ts] = message
        return message

    def _announce(self, message):
        for watcher in self._watchers[message.channel]:
            watcher(message)
        if self.on_message:
            self.on_message(message)
        return {"channel": message.channel, "ts": message.ts}

    def _wire(self, message):
        wire = {"type": "message", "user": message.user, "ts": message.ts, "team": self.team}
        kept = ("text", "blocks", "files", "attachments", "edited")
        wire |= {k: message.raw[k] for k in kept if k in message.raw}
        if message.user == self.bot_user:
            wire["bot_id"] = "B0BOT"
        if parent := self._history[message.channel].get(message.thread):
            wire["parent_user_id"] = parent.user
        if message.thread or message.raw.get("reply_count"):
            wire["thread_ts"] = message.thread or message.ts
        return wire

    def _page(self, messages, args):
        start = int(args.get("cursor") or 0)
        end = start + min(int(args.get("limit", 100)), 999)
        page = [self._wire(message) for message in messages[start:end]]
        if args.get("include_all_metadata") in ("1", "true"):
            for wire, message in zip(page, messages[start:end], strict=True):
                if "metadata" in message.raw:
                    wire["metadata"] = message.raw["metadata"]
        cursor = str(end) if end < len(messages) else ""
        return {"messages": page, "response_metadata": {"next_cursor": cursor}}

    def direct(self, user):
        """The id of this user's direct conversation with the bot."""
        self.channels.setdefault(f"D{user[1:]}", True)
        return f"D{user[1:]}"

    def _api_auth_test(self, args):
        me = {"user": "labbot", "user_id": self.bot_user, "bot_id": "B0BOT"}
        return me | {"team": "Lab", "team_id": self.team}

    def _api_apps_connections_open(self, args):
        return {"url": f"ws://{self._address}/link?ticket={self._ticket()}"}

    def _api_chat_postMessage(self, args):
        channel = self._channel(args, "chat:write")
        rules.check_message(args)
        if not re.fullmatch(r"[\w-]+", args.get("metadata", {}).get("event_type", "")):
            args.pop("metadata", None)
        message = self._add(channel, self.bot_user, args, args.get("thread_ts", ""))
        named = (self.groups.get(one, [one]) for one in rules.tagged(args))
        message.notified = frozenset(user for users in named for user in users)
        return self._announce(message)

    def _api_chat_update(self, args):
        message = self._own(args)
        rules.require(
            not message.streaming, "a stream cannot be updated", "streaming_state_conflict"
        )
        rules.check_message(args, update=True)
        message.raw = message.raw | {"blocks": []} | args
        message.edits += 1
        return self._announce(message)

    def _api_chat_delete(self, args):
        message = self._own(args)
        del self._history[message.channel][message.ts]
        return {"channel": message.channel, "ts": message.ts}

    def _api_chat_startStream(self, args):
        channel, thread = self._channel(args, "chat:write"), args.get("thread_ts")
        rules.require(
            thread in self._history[channel], "a stream needs a thread", "invalid_arguments"
        )
        addressed = args.get("recipient_user_id") and args.get("recipient_team_id") == self.team
        rules.require(
            channel[0] == "D" or addressed, "a stream needs a recipient", "invalid_arguments"
        )
        message = self._add(channel, self.bot_user, {"text": ""}, thread)
        message.streaming = True
        return self._api_chat_appendStream(args | {"ts": message.ts})

    def _api_chat_appendStream(self, args):
        message, more = self._own(args), args.get("markdown_text", "")
        rules.require(message.streaming, "not a stream", "message_not_in_streaming_state")
        rules.require(rules.length(more) <= 12_000, "markdown_text is too long", "msg_too_long")
        message.raw["text"] += more
        return self._announce(message)

    def _api_chat_stopStream(self, args):
        answer = self._api_chat_appendStream(args)
        self._own(args).streaming = False
        return answer

    def _api_chat_postEphemeral(self, args):
        channel, thread = self._channel(args, "chat:write"), args.get("thread_ts", "")
        return {"message_ts": self._whisper(channel, args["user"], args, thread).ts}

    def _api_conversations_history(self, args):
        newest_first = reversed(self._history[self._channel(args)].values())
        return self._page([message for message in newest_first if not message.thread], args)

    def _api_conversations_replies(self, args):
        history = self._history[self._channel(args)]
        if args.get("ts") not in history:
            raise Refused("thread_not_found")
        return self._page([m for m in history.values() if args["ts"] in (m.ts, m.thread)], args)

    def _api_conversations_members(self, args):
        scope = "groups:read" if args.get("channel", "").startswith("G") else "channels:read"
        members, start = self.members[self._channel(args, scope)], int(args.get("cursor") or 0)
        end = start + min(int(args.get("limit", 100)), 1000)
        cursor = str(end) if end < len(members) else ""
        return {"members": members[start:end], "response_metadata": {"next_cursor": cursor}}

    def _api_conversations_open(self, args):
        self._use("im:write")
        return {"channel": {"id": self.direct(args["users"])}}

    def _api_usergroups_users_list(self, args):
        self._use("usergroups:read")
        if args.get("usergroup") not in self.groups:
            raise Refused("no_such_subteam")
        return {"users": list(self.groups[args["usergroup"]])}

    def _api_users_info(self, args):
        self._use("users:read")
        name, locale = self.people.get(args["user"], ("", ""))
        user = {"id": args["user"], "profile": {"real_name": name, "display_name": ""}}
        wanted = locale and args.get("include_locale") in ("1", "true")
        return {"user": user | ({"locale": locale} if wanted else {})}

    def _api_views_publish(self, args):
        if not self.home_tab:
            raise Refused("not_enabled")
        view = json.loads(args["view"]) if isinstance(args["view"], str) else args["view"]
        rules.check_view(view, "home")
        user = args["user_id"]
        blank = SlackMessage("", f"V{next(self._numbers)}", self.bot_user, {}, to=user)
        self.homes.setdefault(user, blank).raw = view
        return {"view": view | {"id": self.homes[user].ts}}

    def _api_views_open(self, args):
        user, issued = self._triggers.pop(args.get("trigger_id"), (None, 0))
        if not user or time.monotonic() - issued > 3:
            raise Refused("expired_trigger_id" if user else "invalid_trigger_id")
        view = json.loads(args["view"]) if isinstance(args["view"], str) else args["view"]
        rules.check_view(view)
        self.modals[user] = view | {"id": f"V{next(self._numbers)}"}
        return {"view": self.modals[user]}

"""`bots sessions`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

import typer

from bots.cli.options import AsJson, Database, with_database
from bots.cli.printing import one_line, print_json, print_result, print_table, say, short_time
from core.errors import ConfigError

if TYPE_CHECKING:
    from bots.cli.admin import OpenDatabase

app = typer.Typer(help="Read, cancel, export and erase sessions.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(help="From `bots sessions list`. A unique beginning will do.")]
Status = Literal[
    "running", "waiting", "completed", "failed", "cancelled", "expired", "stuck",
    "handoff", "lock", "answer", "button", "consent", "staff", "retry", "trigger", "sleep",
]  # fmt: skip

_STANDINGS = {
    "handoff": "with staff",
    "lock": "locked",
    "answer": "waiting for an answer",
    "button": "waiting for confirmation",
    "consent": "waiting for consent",
    "staff": "waiting for staff",
    "retry": "waiting to retry",
    "trigger": "waiting for a trigger",
    "sleep": "sleeping",
}
_MOST = 10**9
_UNSHOWN = ("text", "tokens", "seconds", "call")


@app.command("list")
def list_sessions(
    status: Annotated[
        Status | None, typer.Option(help="Only these. Stuck means overdue for five minutes.")
    ] = None,
    search: Annotated[
        str, typer.Option(help="Words of a name or a reference, an account, or an id.")
    ] = "",
    limit: Annotated[int, typer.Option(min=1, max=_MOST, help="How many to show.")] = 50,
    offset: Annotated[int, typer.Option(min=0, max=_MOST, help="How many to skip.")] = 0,
    as_json: AsJson = False,
    database: Database = None,
) -> None:
    """List sessions, the most recently active first."""
    found = with_database(
        database, lambda db: db.reports.sessions(status or "", limit + 1, offset, search)
    )
    page = found[:limit]
    if as_json:
        print_json(page)
    elif page:
        print_table(
            ("ID", "BOT", "CHANNEL", "STATUS", "UPDATED (UTC)", "WHO"),
            (
                (s["id"], s["bot"], s["channel"], _standing(s), short_time(s["updated"]), _who(s))
                for s in page
            ),
        )
    else:
        say("No sessions.")
    if len(found) > limit:
        say(f"There are more: add --offset {offset + limit}, or raise --limit.", err=True)


@app.command()
def show(id: Id, as_json: AsJson = False, database: Database = None) -> None:
    """Show a session and all that happened in it."""
    session = with_database(database, lambda db: db.session(id))
    if as_json:
        return print_json(session)
    say("Session {id} of {bot} on {channel}: ".format(**session) + _standing(session))
    say(f"With {_who(session)}\n")
    events = [
        (short_time(event["time"]), event["kind"], event.get("author", ""), _what_happened(event))
        for event in session["events"]
    ]
    unread = [("", "unread", "user", text) for text in session["unread"]]
    return print_table(("TIME (UTC)", "KIND", "AUTHOR", "WHAT"), [*events, *unread])


@app.command()
def cancel(id: Id, as_json: AsJson = False, database: Database = None) -> None:
    """End a session's run or handoff.

    Its open requests are voided, and the person is told.
    """
    result = with_database(database, lambda db: db.cancel(id))
    print_result(result, f"Cancelled {result['id']}.", as_json)


@app.command()
def export(
    id: Id,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file, for you alone to read.")
    ] = None,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
    database: Database = None,
) -> None:
    """Print all that is kept about this session's person.

    It is JSON, and includes their files.
    """

    async def write(db: "OpenDatabase") -> int:
        sessions = await db.person(id)
        with _new_private_file(output) if output else nullcontext(sys.stdout) as file:
            async for piece in db.export(sessions, ascii=not output):  # a terminal obeys no ASCII
                file.write(piece)
            file.write("\n")
        return len(sessions)

    count = with_database(database, write)
    if output:
        say(f"Wrote {count} session(s) to {output}.")


@contextmanager
def _new_private_file(path: Path) -> Iterator[TextIO]:
    """It is removed again unless it is written to its end."""
    try:
        with ExitStack() as unfinished:
            with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
                unfinished.callback(path.unlink)
                yield file
            unfinished.pop_all()
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. Give another path.") from None


@app.command()
def erase(
    id: Id,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
    database: Database = None,
) -> None:
    """Erase all that is kept about this session's person, for good.

    The run is cancelled and its cards are blanked. The audit trail stays.
    """
    session = with_database(database, lambda db: db.session(id))
    what = f"{session['id']} and the person's other sessions"
    if not yes:
        typer.confirm(f"Erase {what}, for good?", abort=True, err=True)
    result = with_database(database, lambda db: db.erase(session))
    print_result(result, f"Erased {what}.", as_json)


def _standing(session: dict[str, Any]) -> str:
    standing: str = _STANDINGS.get(session["standing"], session["standing"])
    return f"{standing} (a run failed)" if session["failed"] and standing != "failed" else standing


def _who(session: dict[str, Any]) -> str:
    known_as = ", ".join(filter(None, [session["name"], session["reference"]]))
    return one_line(f"{known_as} ({session['account']})" if known_as else session["account"])


def _what_happened(event: dict[str, Any]) -> str:
    """An event's words, then a line with its other parts."""
    data = event.get("data", {})
    parts = {key: event.get(key) for key in ("output", "route", "state")} | data
    parts["files"] = [file["name"] for file in event.get("attachments", ())]
    words = event.get("message") or data.get("text")
    details = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in parts.items()
        if key not in _UNSHOWN and value not in (None, "", [], {}, words)
    ]
    return "\n".join(filter(None, [words, ", ".join(details)]))

"""`bots approvals`."""

from typing import Annotated, Any

import typer

from bots.cli.options import AsJson, Database, with_database
from bots.cli.printing import one_line, print_json, print_result, print_table, say, short_time

app = typer.Typer(help="See and decide what is waiting for staff.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(help="From `bots approvals list`. A unique beginning will do.")]

_OUTCOMES = {
    "approve": "Approved {id}.",
    "vote": "Your approval of {id} is counted. Someone else has to approve too.",
    "rerun": "The interrupted call of {id} will be run again.",
    "unlock": "Unlocked the chat of {id}.",
    "deny": "Denied {id}.",
    "give_up": "Gave up the interrupted call of {id}.",
}


@app.command("list")
def list_requests(as_json: AsJson = False, database: Database = None) -> None:
    """List the cards that are open for staff.

    Emergencies come first, and then the oldest.
    """
    from core.runtime.reports import EVERY

    found = with_database(database, lambda db: db.reports.requests(EVERY))
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ("ID", "KIND", "EXPIRES (UTC)", "CARD"),
            ((r["id"], r["kind"], short_time(r["expires"]), _card(r)) for r in found),
        )
    else:
        say("Nothing is waiting for staff.")


@app.command()
def approve(id: Id, as_json: AsJson = False, database: Database = None) -> None:
    """Approve a request, rerun an interrupted call, or unlock a chat.

    Exits with 1 if the request was closed first.
    """
    result = with_database(database, lambda db: db.decide(id, yes=True))
    print_result(result, _OUTCOMES[result["outcome"]].format(**result), as_json)


@app.command()
def deny(
    id: Id,
    reason: Annotated[str, typer.Option(help="Why. The person may be told.")] = "",
    as_json: AsJson = False,
    database: Database = None,
) -> None:
    """Deny a request, or give up an interrupted call.

    Exits with 1 if the request was closed first.
    """
    result = with_database(database, lambda db: db.decide(id, yes=False, reason=reason))
    print_result(result, _OUTCOMES[result["outcome"]].format(**result), as_json)


def _card(request: dict[str, Any]) -> str:
    """One line for each part, so that a value cannot pass for another field."""
    fields = [f"{label}: {value}" for label, value in request["fields"]]
    return "\n".join(map(one_line, [request["title"], *fields, *request["notes"]]))

"""`bots audit` and `bots backup`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from bots.cli.options import AsCsv, AsJson, Database, one_format, settings_with, with_database
from bots.cli.printing import print_csv, print_json, print_table, say, short_time
from core.errors import ConfigError

app = typer.Typer()

_COLUMNS = ("time", "session", "request", "subject", "outcome", "actor", "reference")


@app.command()
def audit(
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S"], help="From this time on, in UTC."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    database: Database = None,
) -> None:
    """Show who decided what, when, and for which record. It holds no names or messages."""
    one_format(as_json, as_csv)
    start = since.replace(tzinfo=UTC).timestamp() if since else 0
    trail = with_database(database, lambda db: db.reports.audit(start))
    if as_json:
        print_json(trail)
    elif as_csv:
        print_csv([_COLUMNS, *([row[column] for column in _COLUMNS] for row in trail)])
    elif trail:
        print_table(
            ["TIME (UTC)", *map(str.upper, _COLUMNS[1:])],
            ([short_time(row["time"]), *(row[column] for column in _COLUMNS[1:])] for row in trail),
        )
    else:
        say("Nothing has been decided.")


@app.command()
def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="A new file, or a folder for one named by the time. Default: here."),
    ] = None,
    as_json: AsJson = False,
    database: Database = None,
) -> None:
    """Copy the SQLite database, even while the server runs.

    To restore: stop the server, delete bots.db-wal and bots.db-shm, and copy the file to bots.db.
    """
    if "://" in settings_with(database=database).database:
        raise ConfigError(
            "Back up PostgreSQL with `pg_dump --format=custom --file=bots.dump URL`, where URL is "
            "the address in BOTS_DATABASE."
        )
    path = file or Path()
    if path.is_dir():
        path /= f"bots-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
    with_database(database, lambda db: db.backup(path), migrate="never")
    size = path.stat().st_size
    if as_json:
        print_json({"file": str(path), "bytes": size})
    else:
        say(f"Wrote {path} ({size:,} bytes). It holds people's messages, so keep it private.")

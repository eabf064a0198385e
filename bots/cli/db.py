"""`bots db`: commands for the database as a whole."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bots.cli.options import settings_with

app = typer.Typer(help="Work with the database.", no_args_is_help=True)


@app.command()
def copy(
    source: Annotated[Path, typer.Argument(help="A SQLite file that no server is using.")],
    target: Annotated[
        str | None,
        typer.Argument(
            help="The postgresql:// URL of an empty database. Default: BOTS_DATABASE.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Copy a SQLite file to PostgreSQL.

    Its open requests and unsent messages are copied too.
    """
    from adapters.stores import make_store
    from adapters.stores.copying import copy_database

    store = make_store(settings_with(database=target).database, migrate="alone")
    for table, rows in asyncio.run(copy_database(source, store)).items():
        print(f"{table:<15}{rows:>11,}")
    print(f"Copied to {store.description}. Serve that from now on, and {source} no more.")

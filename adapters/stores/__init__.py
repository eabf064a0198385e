"""Databases. Both run the statements in `sql/queries.sql`, and override the few that differ."""

from adapters.stores.base import SqlStore
from core.errors import ConfigError


def make_store(database: str) -> SqlStore:
    """The store that `BOTS_DATABASE` names, not yet open."""
    if database.startswith(("postgresql://", "postgres://")):
        try:
            from adapters.stores.postgres import PostgresStore
        except ModuleNotFoundError as error:
            raise ConfigError(
                "BOTS_DATABASE names PostgreSQL, which needs the postgres extra. "
                'In the project\'s folder, run: pip install ".[postgres]"'
            ) from error
        return PostgresStore(database)
    if "://" in database:
        raise ConfigError("BOTS_DATABASE must be a file's path or a postgresql:// URL.")
    from adapters.stores.sqlite import SqliteStore

    return SqliteStore(database)

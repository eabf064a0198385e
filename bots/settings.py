"""Settings: flags, then the environment, then `.env`, then `bots.toml`.

Each table of `bots.toml` is one class here, and a field's variable is its prefix plus its name.
"""

import difflib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode

from core.errors import ConfigError

TOML = Path("bots.toml")
DOTENV = Path(".env")

S = TypeVar("S", bound=BaseSettings)


def _ids(value: object) -> object:
    items = value.replace(",", " ").split() if isinstance(value, str) else value
    return [str(item) for item in items] if isinstance(items, list) else items


Ids = Annotated[list[str], NoDecode, BeforeValidator(_ids)]
Url = Annotated[str, Field(pattern=r"^https?://")]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


class Settings(BaseSettings, env_prefix="BOTS_"):
    """The top level of `bots.toml`."""

    bot: str = "lab"
    model: str | None = None
    fallback_model: str | None = None
    task_output: Literal["tool", "json"] = "tool"
    model_timeout: Seconds = 60
    database: str = "bots.db"
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    public_url: Url | None = None
    admin_token: SecretStr | None = Field(None, min_length=16)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    groups: bool = False
    stream: bool = False
    consent: bool = False
    emergencies: list[str] = []
    approval_timeout: Seconds = 1800
    handoff_timeout: Seconds = 600
    session_timeout: Seconds = 86400
    retention_days: Seconds = 30
    max_message_chars: Count = 4000
    max_messages_per_minute: Count = 30
    max_steps: Count = 100
    max_model_calls: Count = 25
    history_runs: Count = 20


class TelegramSettings(BaseSettings, env_prefix="TELEGRAM_", coerce_numbers_to_str=True):
    bot_token: SecretStr | None = None
    api_url: Url = "https://api.telegram.org"
    webhook_secret: SecretStr | None = None
    staff_chat: str | None = None
    approvers: Ids = []


class SlackSettings(BaseSettings, env_prefix="SLACK_"):
    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None
    signing_secret: SecretStr | None = None
    api_url: Url = "https://slack.com/api/"
    approval_channel: str | None = None
    approvers: Ids = []


def read_toml() -> dict[str, Any]:
    try:
        return tomllib.loads(TOML.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise ConfigError(f"{TOML} cannot be read: {error}. It must be TOML, in UTF-8.") from None


def read_texts() -> dict[str, Any]:
    """The admin's replacements for fixed texts."""
    return _table("texts")


def _table(name: str) -> dict[str, Any]:
    table = read_toml().get(name, {})
    if not isinstance(table, dict):
        raise ConfigError(f"{name} in {TOML} must be a table. Write [{name}] above its keys.")
    return table


def load_dotenv() -> None:
    """Put `.env` under the real environment, where the SDKs read their own variables too."""
    import dotenv

    try:
        dotenv.load_dotenv(DOTENV, encoding="utf-8-sig", interpolate=False)
    except (ValueError, OSError) as error:
        raise ConfigError(
            f"{DOTENV} cannot be read ({type(error).__name__}). Save it as UTF-8 text."
        ) from None


def suggest(name: str, known: Iterable[str]) -> str:
    """ " Did you mean …?" for the nearest known name, or nothing."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def read_settings(schema: type[S], table: str = "", **flags: object) -> S:
    """Fill a pydantic-settings class from flags, the environment, `.env` and a `bots.toml` table.

    Raises `ConfigError`, naming the setting. `SecretStr` fields are refused in `bots.toml`.
    """
    load_dotenv()
    prefix = schema.model_config.get("env_prefix", "")
    variables = {name: f"{prefix}{name}".upper() for name in schema.model_fields}
    where = f"{TOML} [{table}]" if table else str(TOML)
    filed = (
        _table(table) if table else {k: v for k, v in read_toml().items() if type(v) is not dict}
    )
    for key, value in filed.items():
        if key not in variables:
            raise ConfigError(f"{where} has no setting {key!r}.{suggest(key, variables)}")
        field = schema.model_fields[key]
        if "SecretStr" in str(field.annotation) or _has_password(value):
            raise ConfigError(
                f"{key} is a secret. Move it from {where} to {variables[key]} in .env."
            )
    filed = {key: value for key, value in filed.items() if not os.environ.get(variables[key])}
    given: dict[str, Any] = filed | {k: v for k, v in flags.items() if v is not None}
    try:
        return schema(_env_ignore_empty=True, **given)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            key = str(problem["loc"][0]) if problem["loc"] else ""
            name = f"{key} in {where}" if key in filed else variables.get(key, where)
            problems.append(f"{name}: {problem['msg']}.")
        raise ConfigError(" ".join(problems)) from None
    except ValueError as error:  # pydantic-settings could not decode a variable as JSON
        raise ConfigError(f"{error}. Write it as JSON, or set it in {where}.") from None


def _has_password(value: object) -> bool:
    if not isinstance(value, str) or "://" not in value:
        return False
    login, at, _ = value.partition("://")[2].partition("/")[0].rpartition("@")
    return bool(at) and ":" in login

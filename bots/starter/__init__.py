"""The files that `bots init` writes."""

import json
import os
from functools import partial
from importlib.resources import files

from adapters.slack.manifest import manifest
from core.errors import ConfigError


def write_files(*, starter: bool) -> dict[str, bool]:
    """Write what is missing from the current folder. Gives each file, and whether it is new."""
    settings = ("starter.toml", "settings.toml") if starter else ("settings.toml", "lab.toml")
    app = manifest("My bot" if starter else "Lab intake")
    contents = {
        "bots.toml": _template(*settings),
        ".env": _template("env"),
        ".gitignore": _template("gitignore"),
        "slack-manifest.json": json.dumps(app, indent=2) + "\n",
    }
    if starter:
        contents |= {name: _template(name) for name in ("my_bot.py", "test_my_bot.py")}
    return {name: _create(name, text) for name, text in contents.items()}


def _template(*names: str) -> str:
    return "\n".join((files(__name__) / f"{name}.template").read_text("utf-8") for name in names)


def _create(name: str, text: str) -> bool:
    mode = 0o600 if name == ".env" else 0o666
    try:
        with open(name, "x", encoding="utf-8", opener=partial(os.open, mode=mode)) as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise ConfigError(f"Cannot write {name} here: {error.strerror}.") from None
    return True

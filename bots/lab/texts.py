"""The lab's fixed texts, read from `languages/`. Any can be replaced under `[texts]`."""

import tomllib
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from bots.lab.settings import LabSettings


def by_language(settings: LabSettings) -> dict[str, Any]:
    """Each language's texts, with a greeting that fits the settings."""
    languages = deepcopy(_languages())
    for language in languages.values():
        del language["tests"]
        said = language["person"]
        plain, dated, menu = (said.pop(f"greeting_{part}") for part in ("plain", "dated", "menu"))
        said["greeting"] = said["greeting"].format(
            wanted=dated if settings.require_date_of_birth else plain,
            menu=menu if settings.answers or settings.sites else "",
        )
    return languages


@cache
def in_every_language(key: str) -> str:
    return ", ".join(language["person"][key] for language in _languages().values())


def sensitive_tests() -> list[str]:
    """In every language, since the records need not be in the patient's."""
    return [test for language in _languages().values() for test in language["tests"]["sensitive"]]


@cache
def _languages() -> dict[str, Any]:
    files = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in files}

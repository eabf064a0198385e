"""`{key}` placeholders, as used in instructions, card titles and fixed texts."""

import re
from collections.abc import Mapping
from typing import Any

from core.errors import RunError
from core.values import as_text

_PLACEHOLDER = re.compile(r"\{\{([^\W\d]\w*\??)\}\}|\{([^\W\d]\w*)(\??)\}")


def placeholders(template: str) -> set[str]:
    return {found[2] for found in _PLACEHOLDER.finditer(template) if found[2]}


def render(template: str, values: Mapping[str, Any], where: str) -> str:
    """Fill `{key}` and `{key?}`, and turn `{{key}}` into `{key}`. What is put in is not re-read."""

    def fill(found: re.Match[str]) -> str:
        literal, key, optional = found.groups()
        if literal:
            return f"{{{literal}}}"
        if key not in values and not optional:
            raise RunError(
                f"{where} uses {{{key}}}, but there is no {key!r}. Set it first, write "
                f"{{{key}?}} if it may be missing, or {{{{{key}}}}} for literal braces."
            )
        return as_text(values.get(key))

    return _PLACEHOLDER.sub(fill, template) if "{" in template else template

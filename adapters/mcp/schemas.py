"""A server's names and JSON Schemas, in a form that every model provider takes.

A provider refuses the whole request over one tool that it dislikes. So a model is shown a plain
outline of each schema, and its arguments are checked against the original.
"""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote

from core.digest import digest

Json = dict[str, Any]

MAX_NAME_CHARS = 64
MAX_DEPTH = 12
MAX_PARTS = 2000
"""References can unfold into far more than was sent. Parts past these limits take any value."""

_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
_COPIED: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("title", "description", "format"), (str,)),
    **dict.fromkeys(("minimum", "maximum"), (int, float)),
    **dict.fromkeys(("minItems", "maxItems"), (int,)),
    "enum": (list,),
}
_DESCRIBED = (
    "default",
    "pattern",
    "minLength",
    "maxLength",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
)


def portable_name(name: str, others: Collection[str]) -> str:
    """The name itself if every provider takes it, or else one like it that no other tool has."""
    plain = _plain(name)
    clashes = plain != name and any(_plain(other) == plain for other in others if other != name)
    if clashes or len(plain) > MAX_NAME_CHARS:
        return f"{plain[: MAX_NAME_CHARS - 9]}_{digest(name, size=4)}"
    return plain


def _plain(name: str) -> str:
    plain = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return plain if re.match(r"[A-Za-z_]", plain) else f"_{plain}"


def portable_schema(schema: Json) -> Json:
    """An object with `properties`, no references, and no alternatives at its top."""
    top = _Outliner(schema).outline(schema, ("#",), 0)
    properties, required = _properties([top]), top.get("required", [])
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def _properties(choices: list[Json]) -> Json:
    """Every property that one of the choices has, in each of the forms that they give it."""
    forms: dict[str, list[Json]] = {}
    for choice in choices:
        inner = _properties(choice.get("anyOf", []))
        for name, form in (inner | choice.get("properties", {})).items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    return {name: some[0] if len(some) == 1 else {"anyOf": some} for name, some in forms.items()}


class _Outliner:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._room = MAX_PARTS

    def outline(self, schema: Any, inside: tuple[str, ...], depth: int) -> Json:
        """`inside` has the references that led here, which a recursive schema would repeat."""
        self._room -= 1
        if not isinstance(schema, dict) or depth > MAX_DEPTH or self._room < 0:
            return {}
        bases = [self.outline(one, inside, depth + 1) for one in _typed(schema, "allOf", list)]
        if reference := _typed(schema, "$ref", str):
            target = self._find(reference)
            if reference in inside:
                target = {"type": target.get("type")}
            bases.append(self.outline(target, (*inside, reference), depth + 1))
        parts = [*bases, self._own(schema, inside, depth + 1)]
        merged = {key: value for part in parts for key, value in part.items()}
        if properties := {k: v for part in parts for k, v in part.get("properties", {}).items()}:
            needed = [name for part in parts for name in part.get("required", ())]
            merged["properties"] = properties
            merged["required"] = [name for name in properties if name in needed]
        if not (properties and merged["required"]):
            merged.pop("required", None)
        return merged

    def _own(self, schema: Json, inside: tuple[str, ...], depth: int) -> Json:
        def inner(part: Any) -> Json:
            return self.outline(part, inside, depth)

        own = {key: schema[key] for key, kinds in _COPIED.items() if type(schema.get(key)) in kinds}
        if "const" in schema:
            own["enum"] = [schema["const"]]
        if notes := [f"{key}: {schema[key]}" for key in _DESCRIBED if schema.get(key) is not None]:
            own["description"] = f"{own.get('description', '')} ({'; '.join(notes)})".lstrip()
        named = _typed(schema, "type", list) or [schema.get("type")]
        if types := [name for name in _TYPES if name in named]:
            own["type"] = types[0] if len(types) == 1 else types
        if "array" in types:
            places = _typed(schema, "prefixItems", list) or _typed(schema, "items", list)
            own["items"] = inner({"anyOf": places} if places else schema.get("items"))
        if "object" in types or not types:
            if properties := _typed(schema, "properties", dict):
                own["properties"] = {name: inner(part) for name, part in properties.items()}
            own["required"] = _typed(schema, "required", list)
            if others := _typed(schema, "additionalProperties", dict):
                own["additionalProperties"] = inner(others)
        choices = [*map(inner, _typed(schema, "anyOf", list) + _typed(schema, "oneOf", list))]
        if choices and all(choices):
            own["anyOf"] = choices
        return own

    def _find(self, reference: str) -> Json:
        """What a reference points at inside this schema. Nothing is ever fetched."""
        start, *steps = unquote(reference).split("/")
        found: Any = self._root if start == "#" else None
        for step in steps:
            if isinstance(found, list):
                found = {str(index): part for index, part in enumerate(found)}
            key = step.replace("~1", "/").replace("~0", "~")
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}


def _typed(schema: Json, key: str, kind: type) -> Any:
    """A keyword's value, or an empty one if it is missing or of the wrong kind."""
    return value if isinstance(value := schema.get(key), kind) else kind()

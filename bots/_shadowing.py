"""Importing this checks that `core` and `adapters` are ours, and not modules of the user's."""

from importlib.util import find_spec
from pathlib import Path

for _name in ("core", "adapters"):
    _spec = find_spec(_name)
    _origin = Path(_spec.origin).resolve() if _spec and _spec.origin else None
    if _origin and _origin.parent.parent != Path(__file__).resolve().parent.parent:
        raise ImportError(
            f"{_origin} hides the package {_name!r} that bots needs. Rename your {_name}."
        )

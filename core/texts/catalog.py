"""One bot's fixed texts in each language, and which languages it offers.

Texts sent to the user are Markdown, and `{prefix}` in them is the channel's command prefix.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from core.errors import ConfigError
from core.texts.files import FALLBACK, as_tag, languages, nearest
from core.texts.filling import check_text, fill

EVERY = ""
"""Stands for the language of texts that were given without one."""
_NOT_UNDERSTOOD = (
    "answer_invalid",
    "answer_not_a_choice",
    "unknown_command",
    "unreadable",
    "too_long",
    "too_fast",
    "too_many_waiting",
    "file_too_many",
    "blocked",
    "voice_too_long",
    "voice_silent",
    "voice_failed",
    "voice_after_consent",
    "voice_without_consent",
)


class Texts(Mapping[str, str]):
    """As a mapping, the texts for staff, and for a person of whom nothing is known.

    A bot's texts may add keys, and an admin's may not. Without `bots`, the bot's code is not
    loaded, so keys that nobody here knows are passed over. With `emergencies`, each text that
    says that a message was not understood also says what to do in one. With `no_model`, a text
    gives way to its `_no_model` twin from the same source.
    """

    def __init__(
        self,
        bots: Mapping[str, object] | None,
        admins: Mapping[str, object],
        *,
        default: str = FALLBACK,
        staff: str = FALLBACK,
        offered: Sequence[str] = (),
        emergencies: bool = False,
        no_model: bool = False,
    ) -> None:
        self.has_emergencies = emergencies
        self._languages = have = languages()
        self.default = self._known(default, "BOTS_LANGUAGE")
        self.staff = self._known(staff, "BOTS_STAFF_LANGUAGE")
        self.staff_keys = set(have[FALLBACK].staff)
        own = self._by_language(bots or {}, "Bot(texts=)", self.staff_keys)
        theirs = self._by_language(admins, "[texts]", set())

        # A key that the bot has only in some languages is still there in the others.
        given = [own.get(tag, {}) for tag in (*own, FALLBACK, self.default, EVERY)]
        added = {key: str(text) for table in given for key, text in table.items()}
        originals = added | have[FALLBACK].texts

        def truthful(table: dict[str, str]) -> dict[str, str]:
            twins = (key for key in table if no_model and key.endswith("_no_model"))
            return table | {key.removesuffix("_no_model"): table[key] for key in twins}

        def checked(table: Mapping[str, object], where: str) -> dict[str, str]:
            if bots is not None and (unknown := sorted(table.keys() - originals.keys())):
                key = unknown[0]
                raise ConfigError(f"{where} has no text named {key!r}.{nearest(key, originals)}")
            return truthful(
                {
                    key: check_text(f"{key} in {where}", text, f"{originals[key]} {{prefix}}")
                    for key, text in table.items()
                    if key in originals
                }
            )

        self._tables = {
            tag: truthful(originals)
            | truthful(have.get(tag.partition("-")[0], one).texts)
            | checked(own[EVERY], "Bot(texts=)")
            | checked(own.get(tag, {}), f"Bot(texts=), under {tag},")
            | checked(one.users_texts, str(one.file))
            | checked(theirs[EVERY], "[texts]")
            | checked(theirs.get(tag, {}), f"[texts.{tag}]")
            for tag, one in have.items()
        }
        for table in self._tables.values() if emergencies else ():
            table |= {key: f"{table[key]} {table['in_an_emergency']}" for key in _NOT_UNDERSTOOD}
        every = not offered or [name.lower() for name in offered] == ["all"]
        chosen = list(have) if every else [self._known(name, "BOTS_LANGUAGES") for name in offered]
        self.offered = tuple(dict.fromkeys([self.default, *chosen]))

    def __getitem__(self, key: str) -> str:
        return self._tables[self.language_of(key, self.default)][key]

    def __contains__(self, key: object) -> bool:
        return key in self._tables[self.default]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables[self.default])

    def __len__(self) -> int:
        return len(self._tables[self.default])

    def language_of(self, key: str, persons: str) -> str:
        """The language of whoever this text is written for."""
        return self.staff if key in self.staff_keys else persons

    def table(self, language: str) -> Mapping[str, str]:
        return self._tables.get(language) or self._tables[self.default]

    def fill(self, key: str, language: str, values: Mapping[str, Any]) -> str:
        return fill(self.table(language)[key], values, language, key)

    def for_staff(self, key: str, /, **values: object) -> str:
        """A text as staff and admins read it, outside any conversation."""
        return self.fill(key, self.staff, {"prefix": "/", **values})

    def name(self, language: str) -> str:
        return self._languages[language].name

    def offer(self, tag: str) -> str:
        """The offered language for a platform's tag, such as `es` for `es-MX`, or nothing."""
        tag = tag if tag in self.offered else as_tag(tag)
        while tag and tag not in self.offered:
            tag = tag.rpartition("-")[0]
        return tag

    def _known(self, written: str, where: str) -> str:
        tag = as_tag(written)
        for one in self._languages.values():
            if one.tag == tag or one.name.casefold() == written.strip().casefold():
                return one.tag
        if (wider := tag.partition("-")[0]) in self._languages:
            return wider
        known = ", ".join(f"{one.tag} ({one.name})" for one in self._languages.values())
        raise ConfigError(
            f"{where} names the language {written!r}, but there are only {known}. "
            f"Use one of those codes, or write languages/{tag or 'fr'}.toml to add another."
        )

    def _by_language(
        self, given: Mapping[str, object], where: str, for_staff: set[str]
    ) -> dict[str, dict[str, object]]:
        """Take the nested form apart. The keys under `staff` are added to `for_staff`."""
        tables: dict[str, dict[str, object]] = {}

        def take(table: Mapping[str, object], tag: str) -> None:
            texts = tables.setdefault(tag, {})
            for key, value in table.items():
                if not isinstance(value, Mapping) or key in self._languages[FALLBACK].texts:
                    texts[key] = value
                elif key in ("person", "staff"):
                    texts.update(value)
                    for_staff.update(value if key == "staff" else ())
                elif tag == EVERY:
                    take(value, self._known(key, where))
                else:
                    texts[key] = value

        take(given, EVERY)
        return tables

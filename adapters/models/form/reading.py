"""Decides which field each thing in one message belongs to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from adapters.models.form import names, people
from adapters.models.form.kinds import is_full_name, is_named
from adapters.models.questions import Field, key_words
from core.find_values import GAP, IMPOSSIBLE, Found, Kind, find_values
from core.read_values import is_unsure, negates, read_list, read_yes_or_no, without_full_stop
from core.texts.vocabulary import SPACED, vocabulary

UNCLEAR = object()
"""The user gave a value for the field, but it has no one meaning."""

_WINDOW = 40
_LEAD_IN = 11
"""The characters that may come before a label at the start of an answer: "sorry, the "."""
_RESTATED = r"(?:%apology%\W{1,3}){0,3}%i_meant%|(?:%apology%\W{1,3}){1,3}%it_is%"
_LABEL_END = r"[;\n；。]|\. |%label_end%|, (?:[\w']+ ?){1,3}:"
_WITH_YEAR = r"\d{4}|\w{4}年|\d[./-]\d\d?[./-]\d|^(?=.*[^\W\d]).*\d\D+\d\d$"
_LABELS = rf"%field_birth%(?!{SPACED})|%field_age%(?!{SPACED})|%field_phone%(?!{SPACED})|{SPACED}+"
_EVERYDAY = ("everyday", "borrowed", "also_names")


class Reading:
    """One message. `values` is what it says, given the question and what was `known` before."""

    def __init__(
        self,
        text: str,
        kinds: dict[Field, Kind],
        asked: Field | None,
        known: dict[Field, Any],
        language: str,
    ) -> None:
        self._language = language
        self._pattern = vocabulary(language).pattern
        self.values: dict[Field, Any] = {}
        self._text = text = text.replace(GAP, " ").strip()
        self._rest = list(text)
        self._kinds = kinds
        self._asked = asked
        self._known = known
        self.correcting = bool(self._pattern("%correcting%").search(text))
        self._cues = {field: _cues(field) for field in kinds}
        wanted = kinds[asked] if asked else None
        personal = wanted not in ("text", "list") and self._of("name")
        self.for_another = self._pattern(r"\b%for_another%\b").search(text) if personal else None
        """As in "actually it's for my mother": a name given so far is the wrong person's."""
        self.people: list[str] | None = None
        """If it is open whom the form is about, the names that the message gave."""
        self.writer = ""
        """Which of those is the writer's own, if they said so."""
        self.proposed = ""
        """A name for the user to confirm: a guess, or two labelled halves that we have joined."""

        skipped = wanted != "boolean" and self._pattern(r"\W{0,3}%skip%\W{0,3}").fullmatch(text)
        if asked and skipped and (asked.nullable or not asked.required):
            self.values[asked] = None
            return
        if self.for_another:
            self._known = {}
        self._read_labelled_text()
        for found in find_values(
            self._left(),
            phones=wanted != "number" and bool(self._of("phone")),
            language=self._language,
        ):
            if found.kind == "phone" and self._is_packed_date(found):
                self._take(replace(found, kind="date", value=None), self._of("date"))
            elif found.kind == "phone" and self._pattern(
                r"\b%other_number%\b[ :：#.]{0,3}$"
            ).search(self._before(found)):
                self._use(found.start, found.end)
            else:
                self._take(found, self._of(found.kind))
        self._read_choices()
        if not self.values and self._read_restatement():
            return
        self._read_names(expected=wanted == "name")
        self._read_booleans()
        if asked and wanted in ("text", "list") and asked not in self.values:
            self._read_free_text(asked)

    def _of(self, *kinds: Kind) -> list[Field]:
        return [field for field, kind in self._kinds.items() if kind in kinds]

    def _left(self) -> str:
        return "".join(self._rest)

    def _use(self, start: int, end: int) -> None:
        self._rest[start:end] = GAP * (end - start)

    def _before(self, found: Found) -> str:
        return "".join(self._rest[max(0, found.start - _WINDOW) : found.start])

    def _is_packed_date(self, found: Found) -> bool:
        """Whether 03141985 is a date here, and no phone number."""
        fields = self._of("date", "phone")
        unanswered = [field for field in fields if field not in self._known | self.values]
        lone = unanswered[0] if len(unanswered) == 1 and not self.correcting else None
        meant = self._labelled(found, fields) or (self._asked if self._asked in fields else lone)
        return bool(re.fullmatch(r"\d{8}", found.value)) and meant in self._of("date")

    def _labelled(self, found: Found, fields: list[Field]) -> Field | None:
        """The one field that the words beside the value point to, nearest first."""
        before = re.split(r"[\0,;.\n，；。]", self._before(found))[-1]
        after = re.match(r" ?(\w*)", self._text[found.end : found.end + _WINDOW])
        unit = [after[1]] if after and found.kind in ("number", "choice") else []
        for word in unit + self._pattern(_LABELS).findall(before)[:-5:-1]:
            pointed = [field for field in fields if _stem(word) in self._cues[field]]
            if len(pointed) == 1:
                return pointed[0]
        return None

    def _target(self, found: Found, fields: list[Field], needs_cue: bool) -> Field | None:
        before = self._before(found)
        if not fields or negates(before):
            return None
        if labelled := self._labelled(found, fields):
            return labelled
        corrected = [field for field in self._known | self.values if field in fields]
        if self.correcting and corrected:
            return corrected[-1]
        if self._asked in fields and self._asked not in self.values:
            return self._asked
        elses = self._pattern(r"\b%someone_elses%\b\W{0,3}$").search(before)
        if needs_cue or (elses and not (self.for_another and found.kind == "name")):
            return None
        if self._pattern(r"\b%occasion%$").search(before):
            fields = [field for field in fields if not is_named(field, "field_birth")]
        empty = [field for field in fields if field not in corrected]
        if empty:
            return empty[0]
        # A second value in one message is an alternative. In a later message it is an update.
        return fields[0] if len(fields) == 1 and fields[0] not in self.values else None

    def _take(self, found: Found, fields: list[Field]) -> None:
        typed = self._text[found.start : found.end]
        if found.kind == "date" and not re.search(_WITH_YEAR, typed):
            fields = [field for field in fields if not is_named(field, "field_birth")]
        field = self._target(found, fields, needs_cue=found.kind == "number")
        if field or found.kind != "number":
            self._use(found.start, found.end)
        if not field:
            return
        value = found.value if found.kind in ("number", "time") else typed
        if found.kind == "date" and (field.schema.get("format") or found.value == IMPOSSIBLE):
            value = UNCLEAR if found.value in (None, IMPOSSIBLE) else found.value
        self.values[field] = value

    def _read_labelled_text(self) -> None:
        for field in self._of("text", "list"):
            # "The room is too cold" may be an answer to another question.
            loose = field not in self._known or self.correcting
            verb = "|%label_verb%" if loose else ""
            label = re.escape(" ".join(field.words))
            if match := self._pattern(rf"\b{label}(?: ?[:：=]{verb})").search(self._left()):
                stop = self._pattern(_LABEL_END).search(self._text, match.end())
                end = stop.start() if stop else len(self._text)
                if field is self._asked and match.start() > _LEAD_IN:
                    continue
                if field is self._asked and not match[0].endswith(":"):
                    end = len(self._text)
                self._set_text(field, self._text[match.end() : end])
                self._use(match.start(), end)

    def _set_text(self, field: Field, text: str) -> None:
        if items := read_list(text, self._language):
            self.values[field] = items if self._kinds[field] == "list" else without_full_stop(text)

    def _read_choices(self) -> None:
        options: dict[str, dict[Field, Any]] = {}
        for owner in self._of("choice"):
            for choice in owner.choices:
                options.setdefault(str(choice).lower().replace("_", " "), {})[owner] = choice
        if not options:
            return
        spellings = sorted(options, key=len, reverse=True)
        pattern = "|".join(f"({'[ _-]'.join(map(re.escape, s.split(' ')))})" for s in spellings)
        for match in re.finditer(rf"(?<![\w'’])(?:{pattern})(?![\w'’])", self._left(), re.I):
            spelling = spellings[(match.lastindex or 1) - 1]
            owners = options[spelling]
            found = Found("choice", *match.span(), spelling)
            everyday = len(spelling) < 3 or spelling in vocabulary().words(*_EVERYDAY)
            field = self._target(found, list(owners), needs_cue=everyday)
            if not field and not everyday and not negates(self._before(found)):
                field = next((owner for owner in owners if owner in self.values), None)
            if not field:
                continue
            self._use(*match.span())
            choice = owners[field]
            if field.schema.get("type") == "array":
                self.values[field] = list(dict.fromkeys([*self.values.get(field, ()), choice]))
            else:
                settled = self.correcting or self.values.get(field, choice) == choice
                self.values[field] = choice if settled else UNCLEAR

    def _read_restatement(self) -> bool:
        """Whether this is "sorry, I meant Atlas", which corrects the latest answer in words."""
        match = self._pattern(_RESTATED).match(self._text)
        worded = [field for field in self._known if field in self._of("name", "text", "list")]
        if not match or not worded:
            return False
        restated = self._text[match.end() :]
        if names.introduced(restated, expected=False) and self._of("name"):
            return False
        if self._kinds[worded[-1]] != "name":
            self._set_text(worded[-1], restated)
        elif found := names.bare(restated, expected=True):
            self._set_name(worded[-1], found.value, labelled=False)
        return bool(self.values)

    def _read_names(self, expected: bool) -> None:
        if not (fields := self._of("name")):
            return
        text = self._left()
        if self.for_another:
            text, expected = text[self.for_another.end() :].rjust(len(text), GAP), True
        if len(fields) == 1 and is_full_name(fields[0]) and (whole := names.in_halves(text)):
            self.proposed = whole
            return
        found_names = names.introduced(text, expected=expected)
        if not found_names and (found := names.bare(text, expected=expected)):
            found_names = [found]
        has_whole = any(not names.is_half(found.value) for found in found_names)
        wanted = fields[0] not in self._known and (expected or self._gave_contact())
        if wanted and not has_whole and len(fields) == 1 and is_full_name(fields[0]):
            found_names = names.standing_out(text) or found_names
        if len(fields) == 1 and (
            not self._asked or self._kinds[self._asked] not in ("text", "list")
        ):
            found_names = self._one_person(text, found_names, fields[0])
        if wanted and not (found_names or expected) and self.people is None:
            self.proposed = names.guessed(text) if is_full_name(fields[0]) else ""
        for found in found_names:
            stated = self._pattern("%name_word%").search(self._before(found))
            sure = stated or (" " in found.value and found.value.istitle())
            field = self._target(found, fields, needs_cue=False)
            # "I'm Catholic" must not replace a name that we have.
            if not field or (field in self._known | self.values and not (sure or self.correcting)):
                continue
            self._use(found.start, found.end)
            self._set_name(field, found.value, labelled=self._labelled(found, fields) is field)

    def _gave_contact(self) -> bool:
        return any(self._kinds[field] in ("phone", "email", "date") for field in self.values)

    def _one_person(self, text: str, found: list[Found], field: Field) -> list[Found]:
        """The names to read. If there may be two people, there are none, and the form asks."""
        if self.for_another:
            theirs = [name for name in found if not people.introduces_self(text, name)]
            if found and not theirs and (first := names.at(text, self.for_another.end())):
                return [first]
            if found and not theirs:
                self.people = []
            return theirs
        mentioned, relative = people.other_in(text, found)
        if not mentioned:  # "My doctor's name is" gives nobody whom the form could be about.
            elses = self._pattern(r"\b%someone_elses%\b\W{0,3}$")
            found = [name for name in found if not elses.search(self._before(name))]
        if relative:
            found = [
                name for name in found if name.end <= relative.start or name.start >= relative.end
            ]
        second = people.joined_to(text, found[0], self._language) if found else None
        given = [name.value for name in (*found, relative, second) if name]
        if isinstance(known := self._known.get(field), str) and mentioned:
            given.insert(0, known)
        whole = [name for name in dict.fromkeys(given) if not names.is_half(name)]
        if relative and whole == [relative.value] and set(given) == {relative.value}:
            return [relative]
        if mentioned or second or (len(whole) > 1 and not self.correcting):
            self.people = people.choices(text, given)
            own = (name.value for name in found if people.introduces_self(text, name))
            self.writer = next((name for name in own if name in whole), "")
            return []
        return found

    def _set_name(self, field: Field, name: str, labelled: bool) -> None:
        first, last = (
            next((f for f in self._of("name") if is_named(f, part)), None)
            for part in ("field_first", "field_last")
        )
        given, _, family = name.rpartition(" ")
        if first and last and field is first and given and not labelled:
            self.values |= {first: given.strip(), last: family}
        elif given or not (is_full_name(field) and name.isascii()) or field is self._asked:
            self.values[field] = name

    def _read_booleans(self) -> None:
        for field in self._of("boolean"):
            for said in _statements(field, self._text):
                self.values[field] = said
        asked = self._asked
        if not asked or self._kinds[asked] != "boolean" or asked in self.values:
            return
        # The "no" of "no, it's 555-1235" answers nothing.
        if self.values.keys() & self._known.keys():
            return
        if (answer := read_yes_or_no(self._text)) is not None:
            self.values[asked] = answer

    def _read_free_text(self, asked: Field) -> None:
        words = re.findall(r"[^\W\d][\w']*", self._left().lower().replace("’", "'"))
        labels = {word for field in self.values for word in field.words}
        plain = set(words) - labels <= vocabulary().words(*_EVERYDAY)
        if self.values and (plain or self._pattern(_RESTATED).match(self._text)):
            return
        # Whatever else the answer mentions is part of the answer.
        self.values.clear()
        if not self._pattern(r"\W*(?:(?:%greeting%|%small_talk%)\W*)?").fullmatch(self._text):
            self._set_text(asked, self._text)


def _stem(word: str) -> str:
    return vocabulary().pattern("%plural_ending%$").sub("", word.lower())


def _cues(field: Field) -> set[str]:
    """The words that point to this field."""
    among = vocabulary().words
    described = set(key_words(field.description)) - among(*_EVERYDAY)
    own = {word for name in field.path for word in key_words(name)}
    alike = (among(key) for key in ("field_birth", "field_age"))
    aliases = {alias for words in alike if words & own for alias in words}
    return {_stem(word) for word in own | described | aliases} - among("field_generic")


def _statements(field: Field, text: str) -> Iterator[bool]:
    """From "I'm not fasting", "without parking" or "parking: yes". A mere mention says nothing."""
    words = [word for word in field.words if word not in vocabulary().words("field_verbs")]
    label = re.escape(" ".join(words or field.words))
    pattern = vocabulary().pattern(
        rf"\b{label} ?[:：=] ?(?P<answer>\w+)|\b(?:(?P<without>%without%)|%with%){label}\b"
    )
    for match in pattern.finditer("" if is_unsure(text) else text):
        if not match["answer"]:
            yield not match["without"]
        elif (answer := read_yes_or_no(match["answer"])) is not None:
            yield answer

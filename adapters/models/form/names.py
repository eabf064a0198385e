"""Finds a person's name. When in doubt it finds none: the form then asks, and loses one turn."""

import re
import unicodedata

from core.find_values import GAP, Found
from core.texts.vocabulary import is_unspaced, script, vocabulary

_MAX_WORDS = 7
_MAX_LENGTH = 120
_MAX_UNSPACED = 4
_SEARCHED = 400
_WORD_START = re.compile(r"(?<![\w'’-])[^\W\d]")
_CUE = r"\b(?:(?P<stated>%name_stated%|%name_borrowed%\b)|(?:%name_hinted%|%name_borrowed_hint%)\b)"
_FILLER = r"(?:[\s:：\"“«'*—-]|%name_filler%\b){0,12}"
_TITLE = r"%title%\b\.? {0,3}"
_OPENER = r"(?:\W|%opener%\b){0,20}"
_TOKEN = re.compile(r"[ \xa0]{0,3}([^\s\d\0,;:!?()\[\]\"“”*/，。、！？،।]{1,60})")
_HALF_LABEL = r"\b{}\b(?:%label_verb%|[ :：=-]{{0,3}})"
_CLAUSE = re.compile(r"[^\0,;:!?\n，。！？]+")


def introduced(text: str, *, expected: bool) -> list[Found]:
    """Names after "my name is", "I'm" and the like. If one is `expected`, a hint is enough."""
    names = []
    for cue in vocabulary().pattern(_CUE).finditer(text):
        start = _skip(_FILLER, text, cue.end())
        words, end = _run(text, start)
        if cue["stated"] and not words:  # "my name is may long"
            pair = text[start : start + _MAX_LENGTH].replace(",", " ").split()[:2]
            if len(pair) == 2 and set(pair) <= _among("also_names"):
                words, end = pair, text.index(pair[1], start + len(pair[0])) + len(pair[1])
        if words and (cue["stated"] or _convincing(words, expected)):
            names.append(_found(text, start, end))
    return names


def bare(text: str, *, expected: bool) -> Found | None:
    """A clause that is a name and nothing else, or "Jane Doe here"."""
    for clause in _CLAUSE.finditer(text):
        start = min(_skip(_OPENER, text, clause.start()), clause.end())
        words, end = _run(text, start)
        if not words or text[clause.end() : clause.end() + 1] in ("?", "？", ":"):
            continue
        after = re.findall(r"[\w']+", text[end : min(clause.end(), end + _MAX_LENGTH)].lower())
        # "Jane Doe 555-1234" needs no question.
        beside_value = GAP in text and len(words) > 1 and _convincing(words, expected=False)
        polite = not after or bool(vocabulary().pattern(r"%after_name%\b(?!')").match(after[0]))
        signed = vocabulary().pattern(r"%sign_off%\b").match(text, end)
        if (signed and _convincing(words, expected)) or (
            (expected or beside_value) and (polite or text[end : end + 1] == ".")
        ):
            surname = all(word.islower() and word in _among("particles") for word in words[:-1])
            return _found(text, start, _surname_first(text, end) if surname else end)
    return None


def at(text: str, start: int) -> Found | None:
    """A name that begins here, with nothing but its looks to show that it is one."""
    start = _skip(r"[ ,(]{0,3}", text, start)
    words, end = _run(text, start)
    capitals = words and (words[0][0].isupper() or not any(map(str.isupper, text[1:])))
    if not capitals or is_unspaced(words[0]) or not _convincing(words, expected=False):
        return None
    if words[0].istitle() and len(words) > 1 and all(map(str.islower, words[1:])):
        end = text.index(words[0], start) + len(words[0])  # "Tom gets tested"
    return _found(text, start, end)


def by_surname(text: str, start: int) -> Found | None:
    """A name that begins here with a common surname, in a script that has no spaces."""
    words = _run(text, start)[0] if vocabulary().pattern("%surname%").match(text, start) else []
    fits = words and len(words[0]) <= _MAX_UNSPACED
    return _found(text, start, start + len(words[0])) if fits else None


def standing_out(text: str) -> list[Found]:
    """The full names among other words, known by their capitals or by a common surname."""
    found: list[Found] = []
    pattern = vocabulary().pattern
    for start in (word.start() for word in _WORD_START.finditer(text[:_SEARCHED])):
        if found and start < found[-1].end:
            continue
        if unspaced := by_surname(text, start):
            found.append(unspaced)
        elif text[start].isupper() and (run := _run(text, start))[0]:
            words, end = run
            end = _surname_first(text, end) if len(words) == 1 else end
            name = _found(text, start, end)
            if " " in name.value and name.value.split()[-1][0].isupper():
                found.append(name)
    other = pattern(r"\b%before_other_name%\W{1,2}$")
    return [name for name in found if not other.search(text[max(0, name.start - 20) : name.start])]


def guessed(text: str) -> str:
    """The last two or three words in a row that are no everyday ones, whatever their case."""
    guess, end = "", 0
    for start in (word.start() for word in _WORD_START.finditer(text[:_SEARCHED])):
        if start >= end:
            words, end = _run(text, start)
            guess = " ".join(words) if len(words) in (2, 3) else guess
    return guess


def in_halves(text: str) -> str:
    """The name in "first name Jane, last name Doe", with the labels in either order."""
    pattern, text, halves = vocabulary().pattern, text[:_SEARCHED], []
    unlabelled = pattern(_HALF_LABEL.format("(?:%first_name_label%|%last_name_label%)")).sub(
        lambda label: GAP * len(label[0]), text
    )
    for key in ("%first_name_label%", "%last_name_label%"):
        label = pattern(_HALF_LABEL.format(key)).search(text)
        halves.append(" ".join(_run(unlabelled, label.end())[0]) if label else "")
    return " ".join(halves) if all(halves) else ""


def is_plain(text: str) -> bool:
    """Whether a message that answers no question is surely a name, and nothing more."""
    words = text.split()
    odd = any(vocabulary().pattern("%not_a_name%").fullmatch(w) and w.islower() for w in words)
    return is_whole(text) and not odd and (len(words) < 4 or words[-1][0].isupper())


def is_whole(text: str) -> bool:
    """Whether the text could be a first and a last name, and nothing more."""
    words, end = _run(text, 0)
    return len(words) > 1 and end == len(text)


def is_half(name: str) -> bool:
    """Whether this is one word, in a script whose full names have spaces."""
    return " " not in name and script(name) in ("LATIN", "CYRILLIC", "GREEK")


def _surname_first(text: str, end: int) -> int:
    """Where "Doe, Jane" ends."""
    words, further = _run(text, end + 1) if text[end : end + 1] == "," else ([], end)
    return further if words else end


def _found(text: str, start: int, end: int) -> Found:
    start = _skip(_TITLE, text, start)
    return Found("name", start, end, text[start:end].strip())


def _skip(pattern: str, text: str, start: int) -> int:
    match = vocabulary().pattern(pattern).match(text, start)
    return match.end() if match else start


def _convincing(words: list[str], expected: bool) -> bool:
    """Whether the words after "I'm" are a name, and not "feeling dizzy"."""
    first = words[0]
    if first.istitle():
        return True
    if vocabulary().pattern("%not_a_name%").fullmatch(first):
        return False
    return (
        expected
        or (len(words) > 1 and first.lower() not in _among("also_names"))
        or not first.isascii()
    )


def _run(text: str, start: int) -> tuple[list[str], int]:
    """The words from `start` on that could be a name, and where they end."""
    words: list[str] = []
    ends = [_skip(_TITLE, text, start)]
    interrupted = False
    everyday, particles = _among("everyday", "borrowed"), _among("particles")
    while token := _TOKEN.match(text, ends[-1]):
        word = _letters(token[1])
        # Where there are no spaces, a name runs up to the next everyday word.
        word = vocabulary().pattern("%unspaced_everyday%").split(word)[0]
        lower = word.lower().replace("’", "'")
        initial = len(word) == 1 and word.isupper() and bool(words) and word != "I"
        capitals = len(words) > 1 and all(w[0].isupper() or w in particles for w in words)
        if not word or lower.endswith("'s"):
            interrupted = bool(word)
            break
        if (lower in everyday and not initial and not _is_surname(words, word)) or (
            capitals and word.islower() and word not in particles
        ):
            interrupted = True
            break
        if len(words) == _MAX_WORDS:
            return [], start
        words.append(word)
        dotted = token[1] == f"{word}." and (len(word) == 1 or lower in _among("abbreviations"))
        ends.append(token.start(1) + len(word) + dotted)
        if word != token[1] and not dotted:
            break
    # In "jane doe will you help", "will" belongs to what follows.
    while (
        interrupted and words and words[-1].lower() in _among("also_names") and not _proper(words)
    ):
        words.pop()
        ends.pop()
    if (
        all(word.lower() in _among("also_names") and word.islower() for word in words)
        or len("".join(words)) < 2
    ):
        return [], start
    return words, ends[-1]


def _is_surname(words: list[str], word: str) -> bool:
    """Whether an everyday word is written as a surname is: "Mary Early"."""
    follows_first_name = (
        len(words) == 1 and words[0].istitle() and words[0].lower() not in _among("also_names")
    )
    return follows_first_name and word.istitle() and word.lower() not in _among("never_surnames")


def insisted(text: str) -> bool:
    """Whether an answer that the user has now given twice can pass for a name."""
    if len(text) > _MAX_LENGTH:
        return False
    words = [word.rstrip(".") for word in text.lower().replace("’", "'").split()]
    lettered = all(_letters(word) == word for word in words)
    return (
        lettered
        and len(words) <= _MAX_WORDS
        and not set(words) <= _among("everyday", "borrowed", "also_names")
    )


def _among(*keys: str) -> frozenset[str]:
    return vocabulary().words(*keys)


def _proper(words: list[str]) -> bool:
    return len(words) > 1 and words[-1].istitle()


def _letters(token: str) -> str:
    """The token's leading word. Many scripts need marks, which `\\w` leaves out."""
    for index, char in enumerate(token):
        if unicodedata.category(char)[0] not in "LM" and not (index and char in "'’-·・\u200c"):
            token = token[:index]
            break
    return token.rstrip("'’-") if token[:1].isalpha() else ""

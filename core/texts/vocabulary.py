"""The words and cues of every language, as one vocabulary to read a person's message by.

People mix languages, and often write before theirs is known, so nearly everything is read in all
of them. Only what would be misread in another language depends on whose vocabulary it is.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from core.texts.files import FALLBACK, Language, languages
from core.texts.filling import locale

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no spaces between words, for a character class."""
SPACED = rf"[^\W{UNSPACED}]"
"""A character of a word that ends only at a space or a mark of punctuation."""

_EDGE = rf"(?:\b|(?<=[{UNSPACED}])|(?=[{UNSPACED}]))"
_NEVER = "(?!)"
_ONLY_OWN = ("and", "unclear_number")
_ADDRESS = re.compile(r"(?<!\S)\S*[@/]\S*")
_LOOKED_AT = 400
# These do without \b, which is slow to compile, since they may be the first that a bot needs.
_INTRODUCTION = r"(?<!\w)%own_name% (?:(?-i:[^\W\da-z]\w+ [^\W\da-z]\w)|\D{5,40}\d[\d ().-]{6})"
_LABELLED_PHONE = r"(?<!\w)%field_phone%\W{1,3}\d"
_WORDED_DATE = re.compile(r"(?<!\d)\d\d?([^\d,]{5,20}),? ?\d{4}(?!\d)")


class Vocabulary:
    def __init__(self, every: tuple[Language, ...], tag: str) -> None:
        self._every = every
        self._own = [one for one in every if one.tag in (tag, tag.partition("-")[0], FALLBACK)]
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._words: dict[tuple[str, ...], frozenset[str]] = {}

    def words(self, *keys: str) -> frozenset[str]:
        """The words under these keys of `[words]`."""
        if keys not in self._words:
            self._words[keys] = frozenset().union(*(_words(one, *keys) for one in self._every))
        return self._words[keys]

    def pattern(self, template: str) -> re.Pattern[str]:
        """A regular expression in any case, where `%key%` is that cue, or any of those words.

        `\\b` also matches anywhere in a script that has no spaces.
        """
        if template not in self._patterns:
            filled = re.sub(r"%(\w+)%", lambda key: f"(?:{self._cue(key[1])})", template)
            self._patterns[template] = re.compile(filled.replace(r"\b", _EDGE), re.I)
        return self._patterns[template]

    def _cue(self, key: str) -> str:
        match key:
            case "months":
                return _any_of(self.months)
            case "numbers" | "tens":
                return _any_of(self._numbered(key))
            case "digits":
                return _any_of(word for word, n in self._numbered("numbers").items() if 0 < n < 10)
            case "zero":
                return _any_of(word for word, n in self._numbered("numbers").items() if n == 0)
            case "unspaced_everyday":
                return _any_of(filter(is_unspaced, self.words("everyday")))
            case _ if key in self._every[0].words:
                return _any_of(self.words(key))
        among = self._own if key in _ONLY_OWN else self._every
        return "|".join(filter(None, (one.cues.get(key) for one in among))) or _NEVER

    @cached_property
    def numbers(self) -> dict[str, int]:
        return self._numbered("numbers") | self._numbered("tens")

    def _numbered(self, key: str) -> dict[str, int]:
        """Spanish "once" is eleven, but not from someone who writes in English."""
        taken = frozenset().union(*(_words(one, "everyday") for one in self._own))
        return {
            word: (position + 2) * 10 if key == "tens" else position
            for one in self._every
            for position, spellings in enumerate(one.words.get(key, "").lower().split())
            for word in spellings.split("/")
            if one in self._own or word not in taken
        }

    @cached_property
    def months(self) -> dict[str, set[int]]:
        """Each name of a month, whole or cut short, with the months that it can mean."""
        found: dict[str, set[int]] = {}
        for one in self._every:
            names = locale(one.tag).months
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for month, name in names[context][width].items():
                        if (name := name.casefold().rstrip(".")).isalpha():
                            for spelling in (name, _unaccented(name)):
                                found.setdefault(spelling, set()).add(month)
        return found


def vocabulary(tag: str = "") -> Vocabulary:
    """For reading what a speaker of this language writes."""
    return _vocabulary(tuple(languages().values()), tag if tag in languages() else FALLBACK)


_vocabulary = lru_cache(maxsize=32)(Vocabulary)


def written_in(text: str) -> str:
    """The language that a text is plainly in, or nothing. A name or a number is in none.

    It takes a greeting, or two everyday words that no other language has. One is enough in a
    script that no other language uses.
    """
    every = tuple(languages().values())
    text, written = _wording(text)
    # Capitals throughout are how names are written, and some surnames are everyday words.
    named = len(written) < 5 and all(word[0].isupper() for word in written)
    # In a name, one letter is an initial, and no preposition.
    words, scores = {word.lower() for word in written if len(word) > 1 or not named}, {}
    for one, spaced, unspaced, alone in _telltales(every):
        cues, score = _vocabulary((one,), one.tag), len(words & spaced)
        if not text.isascii():
            score += sum(word in text for word in unspaced)
        greets = cues.pattern(r"\W{0,3}%greeting%\b").match(text)
        score = (score * 2 if alone else min(score, 1) if named else score) + bool(greets)
        if score and not cues.pattern("%foreign%").search(text):
            scores[one.tag] = score
    best = max(scores, key=scores.__getitem__, default="")
    others = max((score for tag, score in scores.items() if tag != best), default=0)
    return best if best and scores[best] >= 2 and scores[best] > 2 * others else ""


def details_in(text: str) -> str:
    """The language of the few words around a name, a number or a date, or nothing.

    It is weaker evidence than `written_in`, since people copy such words from a question. It never
    gives the fallback language, whose labels all others borrow.
    """
    text, written = _wording(text)
    words, scores = {word.lower() for word in written}, {}
    in_dates = re.findall(r"\w+", " ".join(_WORDED_DATE.findall(text)).casefold())
    for one, spaced, _, _ in _telltales(tuple(languages().values())):
        own = _vocabulary((one,), one.tag)
        if not own.pattern("%foreign%").search(text):
            signs = sum(bool(own.pattern(s).search(text)) for s in (_INTRODUCTION, _LABELLED_PHONE))
            signs += any(word in own.months for word in in_dates)  # Only a date loads the months.
            scores[one.tag] = (signs + len(words & spaced), signs)
    most = max((score for score, _ in scores.values()), default=0)
    best = [tag for tag, (score, _) in scores.items() if score == most]
    return best[0] if len(best) == 1 and best != [FALLBACK] and scores[best[0]][1] else ""


def _wording(text: str) -> tuple[str, list[str]]:
    """The start of a text without its addresses, and the words in that."""
    text = _ADDRESS.sub(" ", unicodedata.normalize("NFC", text[:_LOOKED_AT])).replace("’", "'")
    return text, re.findall(rf"(?:{SPACED}|')+", text)


def is_unspaced(word: str) -> bool:
    return bool(re.match(f"[{UNSPACED}]", word))


def script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


@lru_cache(maxsize=4)
def _telltales(every: tuple[Language, ...]) -> list[tuple[Language, set[str], set[str], bool]]:
    """Each language's own everyday words, spaced and not, and whether its script is its own."""
    found = []
    for one in every:
        others = [other for other in every if other is not one]
        own = set(_words(one, "everyday")).difference(
            *(_words(other, "everyday", "also_names", "particles") for other in others)
        )
        unspaced = set(filter(is_unspaced, own))
        alone = all(script(other.name) != script(one.name) for other in others)
        found.append((one, own - unspaced, unspaced, alone))
    return found


def _words(language: Language, *keys: str) -> list[str]:
    return [word for key in keys for word in language.words.get(key, "").lower().split()]


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) or _NEVER


@cache
def _unaccented(name: str) -> str:
    return re.sub("(?<=[a-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))

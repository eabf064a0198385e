"""Finding phrases in a text, whatever their case, accents or punctuation.

A list of phrases is separated by commas. One that ends in * also matches longer words.
"""

import re
from functools import lru_cache

from bots.lab.names import words

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese


def has_phrase(text: str, phrases: str) -> bool:
    return bool(pattern_of(phrases).search(as_line(text)))


@lru_cache(maxsize=16)
def as_line(text: str) -> str:
    return " ".join(words(text))


@lru_cache(maxsize=512)
def pattern_of(*lists: str) -> re.Pattern[str]:
    spaced: set[str] = set()
    unspaced: set[str] = set()
    for phrase in re.split("[,，、]", ",".join(lists)):
        line = " ".join(words(phrase))
        if UNSPACED.search(line):
            unspaced.add(line)
        elif line:
            spaced.add(line + (r"\S*" if phrase.rstrip().endswith("*") else r"(?!\S)"))
    return re.compile(rf"(?<!\S){_longest_of(spaced)}|{_longest_of(unspaced)}")


def _longest_of(options: set[str]) -> str:
    return f"(?:{'|'.join(sorted(options, key=len, reverse=True)) or '(?!)'})"

"""What a patient's message is about, by the phrases in the language files. No model is asked."""

import re
from itertools import pairwise, takewhile

from bots import Context
from bots.lab.names import words
from bots.lab.phones import find_phone
from bots.lab.phrases import UNSPACED, as_line, has_phrase, pattern_of
from bots.lab.texts import in_every_language

WRITTEN = "temp:lab_heard"
"""The latest of what was written during this check-in, if that is more than `ctx.message`."""

FOR_SELF = "for_self"
"""Set once the writer has answered that they are the one who is being tested."""

RELATIONS = ("child", "parent", "partner", "other")


def mentions(ctx: Context, text: str, cue: str) -> bool:
    return bool(_cue(ctx, cue).search(as_line(text)))


def is_just(ctx: Context, text: str, cue: str) -> bool:
    """Whether the message is one of the cue's phrases, and no more than politeness besides."""
    line = _cue(ctx, "polite").sub("", as_line(text)).strip()
    return bool(_cue(ctx, cue).fullmatch(line))


def without(ctx: Context, text: str, cue: str) -> str:
    """The first clause of a message, as it was typed, less an opening phrase of the cue."""
    tokens = re.split("[,;，。\n]", text)[0].split()
    pattern = _cue(ctx, cue)
    opening = next((n for n in (3, 2, 1) if pattern.fullmatch(as_line(" ".join(tokens[:n])))), 0)
    return " ".join(tokens[opening:]).strip(".!")


def is_question(ctx: Context, text: str) -> bool:
    return any(mark in text for mark in "?¿？") or mentions(ctx, text, "question")


def is_thanks(ctx: Context, text: str) -> bool:
    thanks = set(words(ctx.text("lab_thanks_words")))
    return not any(mark in text for mark in "?？") and thanks.issuperset(words(text))


def wants_a_person(ctx: Context, text: str) -> bool:
    return mentions(ctx, text, "person") or is_just(ctx, text, "staff")


def relation(ctx: Context, text: str) -> str:
    """Whom the message speaks of, if it seems to be written for someone else."""
    return next((one for one in RELATIONS if mentions(ctx, text, f"for_{one}")), "")


def is_on_behalf(ctx: Context, text: str) -> bool:
    """Whether it says that it is for someone else, which is more than mentioning them."""
    return mentions(ctx, text, "on_behalf") and not mentions(ctx, text, "for_self")


def written(ctx: Context) -> str:
    return str(ctx.state.get(WRITTEN, ctx.message))


def own_name(ctx: Context, text: str) -> str:
    """The name by which the writer introduces themselves, as in "Hi, I'm Rita Cole"."""
    for clause in re.split(r"[,;.!\n]", text)[:10]:
        name = without(ctx, clause, "my_name_is")
        capitals = list(takewhile(lambda word: word[0].isupper(), name.split()))
        whose = any(word.endswith(("'s", "’s")) for word in capitals)  # "I'm Tom Doe's mother."
        if name != " ".join(clause.split()) and len(capitals) > 1 and not whose:
            return " ".join(capitals[:4])
    return ""


def in_digits(phone: str) -> str:
    """A phone number that was spelled out, as in "two oh two double five", or else as it is."""
    if any(map(str.isdigit, phone)):
        return phone
    spellings = enumerate(in_every_language("lab_digits").split(","))
    digits = {word: str(at % 10) for at, spelled in spellings for word in words(spelled)}
    said = words(UNSPACED.sub(r" \g<0> ", phone))
    times = {"double": 2, "triple": 3}
    spoken = (digits.get(word, "") * times.get(before, 1) for before, word in pairwise(["", *said]))
    return "".join(spoken) or phone


def checks_in(ctx: Context, text: str) -> bool:
    """Whether a message gives a phone number, asks to check in, or introduces a new name."""
    asks = has_phrase(text, ctx.text("lab_check_in_phrases"))
    return bool(find_phone(text)) or asks or introduces(ctx, text)


def introduces(ctx: Context, text: str) -> bool:
    """Whether it gives a name that is not in what has been released."""
    released, tokens = ctx.state.get("released", ""), text.split()[:50]
    for at, pair in enumerate(pairwise(tokens)):
        if all(word[0].isupper() and word[1:] != word[1:].upper() for word in pair):
            before = " ".join(tokens[max(0, at - 3) : at])
            named = mentions(ctx, before, "my_name_is")
            introduced = named or has_phrase(before, ctx.text("lab_introductions"))
            if introduced and not set(words(" ".join(pair))) <= set(words(released)):
                return True
    return False


def _cue(ctx: Context, cue: str) -> re.Pattern[str]:
    """People mix languages, so every shipped one counts, beside the lab's wording for theirs."""
    key = f"lab_cue_{cue}"
    return pattern_of(in_every_language(key), ctx.text(key))

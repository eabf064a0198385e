"""The lab's own answers to what patients ask, and the menu of them."""

from bots import Context, escape
from bots.lab import cues
from bots.lab.names import fold
from bots.lab.phrases import has_phrase
from bots.lab.settings import Answer, in_language
from bots.lab.sites import Sites

KNOWN = ("hours", "address", "fasting", "results", "medicines", "appointments", "prices", "parking")
"""The topics that have a label and phrases in the language files."""

OWED = "temp:lab_owed"
"""The answer to a question that came with some details, until the check-in can give it."""


class Answers:
    def __init__(self, answers: dict[str, Answer], sites: Sites) -> None:
        self._answers = {
            key.lower() if key.lower() in KNOWN else key: answer for key, answer in answers.items()
        }
        self._sites = sites

    def menu(self, ctx: Context) -> dict[str, str]:
        """Each topic that has an answer, by its label."""
        if not (self._answers or self._sites.all):
            return {}
        topics = dict.fromkeys([*KNOWN, *self._answers])
        return {self._label(ctx, one): one for one in topics if self._answer(ctx, one, "")}

    def topics(self, ctx: Context, text: str) -> list[str]:
        """What a message asks about. "Tom Price" and "I've been fasting" ask nothing."""
        for label, topic in self.menu(ctx).items():
            if fold(text) in (fold(label), fold(topic)):
                return [topic]
        if not cues.is_question(ctx, text):
            return []
        own = [key for key in self._answers if has_phrase(text, self._words(key))]
        known = [topic for topic in KNOWN if cues.mentions(ctx, text, topic)]
        return list(dict.fromkeys([*own, *known]))

    def reply(self, ctx: Context, topics: list[str], question: str = "") -> str:
        """Empty if the lab has written nothing on any of them."""
        return "\n\n".join(filter(None, (self._answer(ctx, one, question) for one in topics)))

    def aside(self, ctx: Context, text: str) -> str:
        """What to say to a question in the middle of a check-in. Empty if it is none."""
        if cues.is_just(ctx, text, "menu") and (labels := self.menu(ctx)):
            return ctx.text("lab_menu_aside", topics=escape(", ".join(labels)))
        if not (topics := self.topics(ctx, text)):
            return ""
        otherwise = "lab_told_later" if topics == ["fasting"] else "lab_no_answer_aside"
        return self.reply(ctx, topics, text) or ctx.text(otherwise)

    def _answer(self, ctx: Context, topic: str, question: str) -> str:
        if topic in ("hours", "address") and (text := self._sites.tell(ctx, topic, question)):
            return text
        answer = self._answers.get(topic)
        return escape(in_language(answer.text, ctx.user.language)) if answer else ""

    def _label(self, ctx: Context, topic: str) -> str:
        answer = self._answers.get(topic)
        if answer and (label := in_language(answer.label, ctx.user.language)):
            return label
        if topic in KNOWN:
            return ctx.text(f"lab_topic_{topic}")
        return topic[:1].upper() + topic[1:].replace("_", " ")

    def _words(self, topic: str) -> str:
        answer = self._answers[topic]
        # A known topic's name is too loose, as in "how many hours do I fast?".
        name = [] if topic in KNOWN else [topic]
        return ", ".join([*name, *answer.label.values(), *answer.words])

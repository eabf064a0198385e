"""The person's language: noticing it in what they write, and letting them choose it."""

from collections.abc import Sequence

from core.conversation import people, requests
from core.conversation.conversation import Conversation
from core.conversation.kind import Ending, RequestKind, Words
from core.request import Request
from core.texts.files import language
from core.texts.vocabulary import details_in, written_in
from core.values import words

OPEN_SECONDS = 86400


class LanguageChoice(RequestKind):
    name = "language"
    ends_with = Ending.CANCEL
    says_why_closed = False

    def choices(self, request: Request) -> Sequence[str]:
        return [tag.replace("-", "_") for tag in request.choices]

    def label(self, request: Request, choice: str, text: Words) -> str:
        return language(choice.replace("_", "-")).name

    def decided(self, conversation: Conversation, request: Request) -> None:
        _choose(conversation, request.outcome.replace("_", "-"))


def follow(conversation: Conversation, text: str) -> None:
    """Follow a person who plainly writes in another language, unless they have chosen theirs."""
    texts, journal = conversation.services.setup.texts, conversation.journal
    if len(texts.offered) > 1 and not journal.person.value.language_chosen:
        known = journal.person.value.language or conversation.record.language
        tag = texts.offer(written_in(text) or ("" if known else details_in(text)))
        if tag and tag != journal.language.partition("-")[0]:
            people.change(conversation, language=tag)


def ask(conversation: Conversation, named: str) -> None:
    """`/language`, with a language's tag or its own name, or else with buttons."""
    texts = conversation.services.setup.texts
    by_name = (tag for tag in texts.offered if words(texts.name(tag)) == words(named))
    if len(texts.offered) == 1:
        conversation.outbox.notify("language_only")
    elif tag := texts.offer(named) or next(by_name, ""):
        _choose(conversation, tag)
    else:
        requests.cancel_open(conversation, "language")
        request = Request(
            kind="language",
            by="user",
            title=conversation.text("language_which"),
            choices=list(texts.offered),
            expires=conversation.now() + OPEN_SECONDS,
        )
        requests.open(conversation, request)


def _choose(conversation: Conversation, tag: str) -> None:
    people.change(conversation, language=tag, language_chosen=True)
    conversation.outbox.notify("language_set")

"""Which orders a patient is told of, and how to prepare for each, in the lab's own words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from bots import Context, escape
from bots.lab.identity import is_minor
from bots.lab.names import words
from bots.lab.phrases import has_phrase
from bots.lab.records.patients import Order, Patient
from bots.lab.settings import LabSettings, in_language
from bots.lab.sites import Sites
from bots.lab.texts import sensitive_tests

_USUAL_ORDER_DAYS = 730  # twice the year for which a standing order is commonly written
_NO_DATE_BEFORE = "1971"  # A database writes a missing date as its day zero: 1970, 1900 or earlier.


class Preparation:
    def __init__(self, settings: LabSettings, sites: Sites) -> None:
        self._settings = settings
        self._sites = sites
        self._table = {_key(test): wording for test, wording in settings.preparation.items()}
        minors, days = settings.withhold_from_minors, settings.max_order_days
        self._from_all = _phrases(settings.withhold)
        self._from_minors = _phrases(sensitive_tests() if minors is None else minors)
        self._days = _USUAL_ORDER_DAYS if days is None else days

    def of(self, order: Order, language: str = "") -> str:
        """An order's own text, or else the one in `[lab.preparation]`.

        An order's text may say more than the table's, so a translation does not replace it.
        """
        wording = self._table.get(_key(order.test), {})
        usual, theirs = in_language(wording, ""), in_language(wording, language)
        if not order.preparation or order.preparation == usual:
            return theirs
        if theirs in (usual, order.preparation):
            return order.preparation
        return f"{theirs}\n{order.preparation}"

    def unused(self, tests: Iterable[str]) -> list[str]:
        """The tests under `[lab.preparation]` that are none of these, and may be misspelt."""
        used = set(map(_key, tests))
        return [test for test in self._settings.preparation if _key(test) not in used]

    def is_withheld(self, order: Order, patient: Patient, today: date) -> bool:
        lists = filter(None, (self._from_all, self._for_their_age(patient, today)))
        return any(has_phrase(_spaced(order.test), phrases) for phrases in lists)

    def _for_their_age(self, patient: Patient, today: date) -> str:
        return self._from_minors if is_minor(patient, today, self._settings.adult_at) else ""

    def is_too_old(self, order: Order, today: date) -> bool:
        undated = order.ordered < _NO_DATE_BEFORE
        if not self._days or undated or order.appointment >= today.isoformat():
            return False
        return today - date.fromisoformat(order.ordered) > timedelta(self._days)

    def shown(self, patient: Patient, ctx: Context) -> list[Order]:
        today = ctx.now.date()
        return [
            order
            for order in patient.orders
            if not self.is_withheld(order, patient, today) and not self.is_too_old(order, today)
        ]

    def describe(self, orders: Sequence[Order], patient: Patient, name: str, ctx: Context) -> str:
        """Orders as Markdown: all that a model or the patient is ever given of them."""
        # Families share a chat, so the text says whose orders these are.
        parts = [ctx.text("lab_orders", name=escape(name))] if orders else []
        parts += dict.fromkeys(self.one(order, ctx) for order in orders)
        if patient.incomplete:
            parts.append(ctx.text("lab_incomplete"))
        # All whom a list covers are told of it, or that would give away who has such a test.
        if self._from_all:
            note = "lab_some_never_named"
        elif self._for_their_age(patient, ctx.now.date()):
            note = "lab_some_not_for_minors"
        elif patient.orders and not parts:
            note = "lab_incomplete"
        else:
            return "\n\n".join(parts) or ctx.text("lab_no_orders", name=escape(name))
        parts = parts or [ctx.text("lab_none_to_show", name=escape(name))]
        return "\n\n".join([*parts, ctx.text(note)])

    def one(self, order: Order, ctx: Context) -> str:
        language = ctx.user.language
        how = escape(self.of(order, language)) or ctx.text("lab_no_preparation")
        lines = [ctx.text("lab_order", test=escape(" ".join(order.test.split())), preparation=how)]
        if order.site:
            site = self._sites.with_address(order.site, language)
            lines.append(ctx.text("lab_site", site=escape(site)))
        return "\n".join(lines)


def _phrases(tests: Iterable[str]) -> str:
    return ", ".join(_spaced(test.replace(",", " ")) for test in tests)


def _spaced(test: str) -> str:
    """Make "HIV" a word of "HIV1" and of "HIV抗体"."""
    spaced = re.sub(r"[0-9]+|[a-z]+", r" \g<0> ", " ".join(words(test)))
    return spaced + "*" * test.endswith("*")


def _key(test: str) -> str:
    # Punctuation stays, since it can be all that tells two tests apart: CD4+ and CD4-.
    return "".join(unicodedata.normalize("NFKC", test).casefold().split())

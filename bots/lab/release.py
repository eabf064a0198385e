"""Releasing a patient's orders, and remembering for a while that they were."""

from datetime import date
from typing import Any

from bots import Context
from bots.lab import card
from bots.lab.identity import Match
from bots.lab.preparation import Preparation
from bots.lab.records.patients import Order, Patient, Source, Unavailable
from bots.lab.settings import LabSettings
from bots.lab.sites import Sites

REMEMBERED = "user:lab_verified"

Grant = dict[str, Any]
"""What an approval covered: the `patient`, the `name` that they gave, their `tests` and `site`."""


def grant_of(ctx: Context) -> Grant:
    return {key: ctx.state[key] for key in ("patient", "name", "tests", "site") if key in ctx.state}


class Release:
    def __init__(self, settings: LabSettings, source: Source, sites: Sites) -> None:
        self._settings = settings
        self._source = source
        self._sites = sites
        self.preparation = Preparation(settings, sites)

    async def find_orders(self, ctx: Context) -> str:
        """Get the identified patient's open lab orders, and how to prepare for each."""
        match, settings = card.verified(ctx), self._settings
        try:
            patient = await self._patient(match)
        except Unavailable:
            patient = None
        if patient is None:
            return ctx.text("lab_unavailable")
        orders = self.preparation.shown(patient, ctx)
        released = self.preparation.describe(orders, patient, ctx.state["name"], ctx)
        until = ctx.now.timestamp() + settings.follow_up_for
        ctx.state.update(released=released, until=until, tests=[order.test for order in orders])
        if settings.remember_days:
            until = ctx.now.timestamp() + settings.remember_days * 86400
            ctx.state[REMEMBERED] = {"grant": grant_of(ctx), "until": until}
        details = card.matched(ctx, match, settings.card)
        ctx.identify(
            card.shown_name(match.name, settings.card) or ctx.text("lab_card_unnamed"),
            reference=match.reference,
            call_back=match.phone,
            details=details | card.left_out(ctx, len(orders), len(patient.orders)),
            channel=self._sites.channel(ctx),
        )
        if patient.orders and not orders:
            ctx.alert(ctx.text("lab_none_listed"))
        return released

    async def recall(self, ctx: Context) -> None:
        """Take up a remembered patient's orders as they are now."""
        remembered = ctx.state.get(REMEMBERED)
        if not remembered:
            return
        if not self._settings.remember_days or ctx.now.timestamp() >= remembered["until"]:
            del ctx.state[REMEMBERED]
            return
        grant = remembered["grant"]
        try:
            patient, orders = await self.covered(ctx, grant)
        except Unavailable:
            return
        if patient is None:
            return
        name = grant["name"]
        parts = [self.preparation.describe(orders, patient, name, ctx)]
        if len(orders) < len(self.preparation.shown(patient, ctx)):
            parts = [*parts[: bool(orders)], ctx.text("lab_new_orders")]
        ctx.state.update(grant)
        # It lasts for this message alone, so that the next one reads the records again.
        ctx.state.update(released="\n\n".join(parts), until=0)

    async def covered(self, ctx: Context, grant: Grant) -> tuple[Patient | None, list[Order]]:
        """The patient now, and those of their orders that were approved. Raises `Unavailable`."""
        patient = await self._patient(Match(**grant["patient"]))
        orders = self.preparation.shown(patient, ctx) if patient else []
        return patient, [order for order in orders if order.test in grant["tests"]]

    async def _patient(self, match: Match) -> Patient | None:
        patient = await self._source.patient(match.key) or await self._unpadded(match)
        # The records may have been reloaded since the card was shown, and the id given away.
        return patient if patient and patient.names[0] == match.name else None

    async def _unpadded(self, match: Match) -> Patient | None:
        """Release 1.0.0 kept the zeros with which a workbook's format pads a numeric id."""
        if match.reference.startswith("0"):
            born = date.fromisoformat(match.born) if match.born else None
            for patient in await self._source.candidates(match.name, match.phone, born):
                if patient.reference == match.reference.lstrip("0"):
                    return await self._source.patient(patient.key)
        return None

"""The lab's sites, and which of them a patient is at."""

from collections.abc import Iterable

from bots import Context, StaffChat, escape
from bots.lab.names import fold
from bots.lab.phrases import has_phrase
from bots.lab.records.patients import Order
from bots.lab.settings import Site, in_language


class Sites:
    """A site is known by its key under `[lab.sites]`. The empty key is the lab as a whole."""

    def __init__(self, sites: dict[str, Site]) -> None:
        self.all = sites
        self._keys = {
            fold(spelling): key
            for key, site in sites.items()
            for spelling in filter(None, (*site.also, site.name, key))
        }

    def find(self, spelling: str) -> str:
        return self._keys.get(fold(spelling), "") if self._keys else ""

    def name(self, key: str) -> str:
        return self.all[key].name or key

    def current(self, ctx: Context) -> str:
        """The site of the link that they came by, or else that of their orders."""
        return self.find(ctx.link) or self.find(ctx.state.get("site", ""))

    def channel(self, ctx: Context) -> str:
        key = self.current(ctx)
        return self.all[key].channel if key else ""

    def staff_chats(self) -> dict[str, StaffChat]:
        return {
            site.channel: StaffChat(hours=site.staff_hours, approvers=site.approvers)
            for site in self.all.values()
            if site.channel
        }

    def of_orders(self, orders: Iterable[Order]) -> str:
        """That of the first appointment, or else of the first order that names one."""
        soonest = sorted(orders, key=lambda order: (not order.appointment, order.appointment))
        return next(filter(None, (self.find(order.site) for order in soonest)), "")

    def with_address(self, written: str, language: str) -> str:
        key = self.find(written)
        address = in_language(self.all[key].address, language) if key else ""
        return f"{self.name(key)}, {address}" if address else written

    def tell(self, ctx: Context, topic: str, question: str) -> str:
        """The hours or address of the sites that are asked about, or of theirs, or of all."""
        named = [key for key in self.all if has_phrase(question, f"{key}, {self.name(key)}")]
        lines = []
        for key in named or [*filter(None, [self.current(ctx)])] or self.all:
            wording = self.all[key].hours if topic == "hours" else self.all[key].address
            if text := in_language(wording, ctx.user.language):
                lines.append(f"**{escape(self.name(key))}**\n{escape(text)}")
        return "\n\n".join(lines)

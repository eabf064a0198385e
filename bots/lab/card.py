"""The approval card: which record matched, on what, and how far the phone can be trusted."""

from bots import Approval, Context
from bots.lab.identity import Match
from bots.lab.phones import digits
from bots.lab.settings import CardDetail


def approval(detail: CardDetail) -> Approval:
    def title(ctx: Context) -> str:
        match = verified(ctx)
        name, _, _ = _shown(match, detail)
        who = name or ctx.text("lab_card_patient", reference=match.reference)
        return ctx.text("lab_card_title", who=who)

    def details(ctx: Context) -> dict[str, str]:
        def evidence(value: str, verdict: str) -> str:
            return f"{value} ({ctx.text(verdict)})" if value else ctx.text(verdict)

        match = verified(ctx)
        name, phone, born = _shown(match, detail)
        fields = {
            "lab_card_record": match.reference,
            "lab_card_name": evidence(name, "lab_card_matches"),
            "lab_card_phone": evidence(
                phone, "lab_card_matches_locally" if match.local else "lab_card_matches"
            ),
            "lab_card_source": ctx.text("lab_card_shared" if match.shared else "lab_card_typed"),
            "lab_card_born": evidence(
                born, "lab_card_matches" if match.born else "lab_card_unchecked"
            ),
        }
        return {ctx.text(label): value for label, value in fields.items()}

    return Approval(title=title, details=details, reference=lambda ctx: verified(ctx).reference)


def verified(ctx: Context) -> Match:
    """The record that `check_identity` matched."""
    return Match(**ctx.state["patient"])


def _shown(match: Match, detail: CardDetail) -> tuple[str, str, str]:
    """As much of the name, phone and date of birth as the setting lets staff see."""
    if detail == "full":
        return match.name, match.phone, match.born
    if detail == "reference":
        return "", "", ""
    first, *rest = match.name.split()
    name = f"{first} {rest[-1][0]}." if rest else f"{first[0]}…"
    return name, f"…{digits(match.phone)[-4:]}", ""

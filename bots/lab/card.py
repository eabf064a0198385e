"""What staff are shown: which record matched, on what, and what should give them pause."""

from collections.abc import Mapping

from bots import Approval, Context
from bots.lab.identity import Match
from bots.lab.names import SUFFIXES, fold
from bots.lab.phones import digits
from bots.lab.settings import CardDetail, LabSettings
from bots.lab.sites import Sites


def approval(settings: LabSettings, sites: Sites) -> Approval:
    detail = settings.card

    def title(ctx: Context) -> str:
        match = verified(ctx)
        key = "lab_card_title_near" if match.differences else "lab_card_title"
        by_record = ctx.text("lab_card_patient", reference=match.reference)
        return ctx.text(key, who=shown_name(match.name, detail) or by_record)

    def details(ctx: Context) -> dict[str, str]:
        site = sites.current(ctx)
        fields = _evidence(ctx, detail) | _cautions(ctx, detail)
        fields |= {"lab_card_site": sites.name(site)} if site else {}
        return {ctx.text(label): value for label, value in fields.items()}

    def automatic(ctx: Context) -> str:
        match = verified(ctx)
        exact = match.shared and match.born and not (match.local or match.differences)
        alone = not (match.minor or "writer" in ctx.state)
        return ctx.text("lab_automatic") if exact and alone else ""

    return Approval(
        title=title,
        details=details,
        reference=lambda ctx: verified(ctx).reference,
        channel=sites.channel,
        automatic=automatic if settings.release_at_once else None,
    )


def verified(ctx: Context) -> Match:
    """The record that `check_identity` matched."""
    return Match(**ctx.state["patient"])


def claimed(ctx: Context, details: Mapping[str, str], detail: CardDetail) -> dict[str, str]:
    """What a patient has typed, for staff who take over before anything has matched."""
    shown = {
        "lab_card_name_given": shown_name(details["name"], detail),
        "lab_card_phone_given": shown_phone(details["phone_number"], detail),
        "lab_card_born_given": details.get("date_of_birth", "") if detail == "full" else "",
    }
    return {ctx.text(label): value for label, value in shown.items() if value}


def matched(ctx: Context, match: Match, detail: CardDetail) -> dict[str, str]:
    """The record, and a way to call back, for the cards that are not the approval."""
    shown = {"lab_card_record": match.reference, "lab_card_phone": shown_phone(match.phone, detail)}
    return {ctx.text(label): value for label, value in shown.items() if value}


def left_out(ctx: Context, listed: int, total: int) -> dict[str, str]:
    """How many orders the patient was not told of. Saying which, or why, would hint at a test."""
    count = ctx.text("lab_card_left_out_count", count=total - listed, total=total)
    return {ctx.text("lab_card_left_out"): count} if listed < total else {}


def shown_name(name: str, detail: CardDetail, every_initial: bool = False) -> str:
    """As much of a name as the setting lets staff see."""
    if detail != "masked" or not name.strip():
        return name if detail == "full" else ""
    first, *rest = name.split()
    suffixes = [word for word in rest if fold(word) in SUFFIXES]
    initials = [f"{word[0]}." for word in rest if word not in suffixes]
    shown = initials if every_initial else initials[-1:]
    return " ".join([first, *shown, *suffixes]) if rest else f"{first[0]}…"


def shown_phone(phone: str, detail: CardDetail) -> str:
    return {"full": phone, "masked": f"…{digits(phone)[-4:]}", "reference": ""}[detail]


def _evidence(ctx: Context, detail: CardDetail) -> dict[str, str]:
    def evidence(value: str, verdict: str) -> str:
        return f"{value} ({ctx.text(verdict)})" if value else ctx.text(verdict)

    match = verified(ctx)
    name = "lab_card_near" if match.differences else "lab_card_matches"
    phone = "lab_card_matches_locally" if match.local else "lab_card_matches"
    born = "lab_card_matches" if match.born else "lab_card_unchecked"
    source = "lab_card_other_contact" if match.other_contact else "lab_card_typed"
    return {
        "lab_card_record": match.reference,
        "lab_card_name": evidence(shown_name(match.name, detail), name),
        "lab_card_phone": evidence(shown_phone(match.phone, detail), phone),
        "lab_card_source": ctx.text("lab_card_shared" if match.shared else source),
        "lab_card_born": evidence(match.born if detail == "full" else "", born),
    }


def _cautions(ctx: Context, detail: CardDetail) -> dict[str, str]:
    match, fields = verified(ctx), {}
    if match.differences:
        how = "; ".join(ctx.text(f"lab_differs_{kind}") for kind in match.differences)
        given, recorded = (shown_name(one, detail, True) for one in (ctx.state["name"], match.name))
        key = "lab_card_hidden_difference" if given == recorded else "lab_card_both_names"
        both = ctx.text(key, how=how, given=given, recorded=recorded)
        fields["lab_card_difference"] = both if given else how
    if writer := ctx.state.get("writer"):
        who = shown_name(writer["name"], detail) or ctx.text("lab_card_someone")
        fields["lab_card_writer"] = ctx.text(f"lab_writes_for_{writer['relation']}", who=who)
    if match.other_contact and (own := shown_phone(ctx.contact or "", detail)):
        fields["lab_card_own_number"] = own
    if match.minor:
        fields["lab_card_age"] = ctx.text("lab_card_minor")
    return fields

"""A branch chosen by a rule. There is no agent in it, so it runs with no model."""

from typing import Annotated

from pydantic import Field

from bots import ConditionalAgent, Context, Event, SequentialAgent

LIMIT = 100

Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]


def ask_amount(ctx: Context) -> None:
    """Ask until the answer is a positive number."""
    ctx.state["amount"] = ctx.ask("How much is your expense claim for?", Amount)


def accept(amount: float) -> Event:
    """Accept a small claim."""
    return Event(message=f"Your claim for {amount:.2f} is accepted.")


def ask_for_receipt(ctx: Context, amount: float) -> Event:
    """Accept a large claim if it has a receipt."""
    if ctx.ask(f"That is over {LIMIT}. Do you have a receipt?", bool):
        return accept(amount)
    return Event(message="Please find the receipt, then claim again.")


by_size = ConditionalAgent(
    name="by_size",
    condition=lambda ctx: ctx.state["amount"] <= LIMIT,
    if_agent=accept,
    else_agent=ask_for_receipt,
)

bot = SequentialAgent(name="branch", sub_agents=[ask_amount, by_size])

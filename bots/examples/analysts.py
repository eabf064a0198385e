"""Three agents at once. None sees the others' answers, so the opinions are independent."""

from bots import Agent, ParallelAgent

CONCERNS = {
    "engineer": "what it would take to build",
    "accountant": "what it would cost and earn",
    "customer": "whether anyone would want it",
}

bot = ParallelAgent(
    name="analysts",
    sub_agents=[
        Agent(name=name, instruction=f"Judge the user's idea by {concern}, in three sentences.")
        for name, concern in CONCERNS.items()
    ],
)

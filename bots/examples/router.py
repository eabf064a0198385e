"""A branch chosen by a model, which reads each message and picks who answers it."""

from bots import Agent, LlmConditionalAgent

bot = LlmConditionalAgent(
    name="router",
    instruction="Decide what kind of help the message asks for.",
    routes={
        "technical": Agent(name="engineer", instruction="Solve the problem, step by step."),
        "billing": Agent(name="accountant", instruction="Explain the charge. Promise no refund."),
    },
    default=Agent(name="receptionist", instruction="Offer help with faults and with bills."),
)

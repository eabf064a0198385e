"""Composites nest: analysts in parallel, then a synthesis, then a quality loop."""

from bots import Agent, Event, LoopAgent, ParallelAgent, SequentialAgent, exit_loop

analysts = ParallelAgent(
    name="analysts",
    sub_agents=[
        Agent(name=angle, instruction=f"List the {angle} of the user's plan.", quiet=True)
        for angle in ("benefits", "costs", "risks")
    ],
)
synthesiser = Agent(
    name="synthesiser",
    instruction="Weigh what the analysts said, and recommend for or against the plan.",
    output_key="report",
    quiet=True,
)
critic = Agent(
    name="critic",
    instruction="Name what this report overlooks, or call exit_loop if it is sound:\n\n{report}",
    tools=[exit_loop],
    quiet=True,
)
refiner = Agent(
    name="refiner",
    instruction="Meet the critic's point. Answer with the new report alone:\n\n{report}",
    output_key="report",
    quiet=True,
)


def deliver(report: str) -> Event:
    """Send the latest report."""
    return Event(message=report, output=report)


quality = LoopAgent(name="quality", sub_agents=[critic, refiner], max_iterations=2)

bot = SequentialAgent(name="analysis", sub_agents=[analysts, synthesiser, quality, deliver])

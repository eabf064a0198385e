"""A loop. A critic and a refiner work on a draft until the critic calls `exit_loop`."""

from bots import Agent, Event, LoopAgent, SequentialAgent, exit_loop

writer = Agent(
    name="writer", instruction="Write what the user asks for.", output_key="draft", quiet=True
)
critic = Agent(
    name="critic",
    instruction="Name the worst flaw in this draft, or call exit_loop if it is good:\n\n{draft}",
    tools=[exit_loop],
    quiet=True,
)
refiner = Agent(
    name="refiner",
    instruction="Mend the flaw that the critic found. Answer with the new text alone:\n\n{draft}",
    output_key="draft",
    quiet=True,
)


def deliver(draft: str) -> Event:
    """Send the latest draft."""
    return Event(message=draft, output=draft)


polish = LoopAgent(name="polish", sub_agents=[critic, refiner], max_iterations=3)

bot = SequentialAgent(name="refine", sub_agents=[writer, polish, deliver])

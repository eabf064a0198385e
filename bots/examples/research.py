"""Steps in order. Each stores its answer in the state, and the next one's instruction uses it."""

from bots import Agent, SequentialAgent

researcher = Agent(
    name="researcher",
    instruction="List the main facts that you know about the user's topic. Mark any doubts.",
    output_key="facts",
    quiet=True,
)
analyst = Agent(
    name="analyst",
    instruction="Say which three of these facts matter most, and why:\n\n{facts}",
    output_key="analysis",
    quiet=True,
)
summariser = Agent(
    name="summariser",
    instruction="Put this analysis into one paragraph for a newcomer:\n\n{analysis}",
)

bot = SequentialAgent(name="research", sub_agents=[researcher, analyst, summariser])

"""Each adapter in its real framework. A scripted model asks for three refunds at once; the third one fails."""

import asyncio

import agents
import agents.testing
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel
from sayso import openai_agents
from sayso.langchain import SaysoMiddleware
from sayso.pydantic_ai import SaysoApprovals

REJECTED, APPROVED, FAILING = ORDERS = 1, 9007199254740993, 3
REJECTION = "Rejected by ana@example.com: Already refunded. Nothing ran."
UNTRACED = agents.RunConfig(tracing_disabled=True)
PROMPT = {"messages": [("user", "Refund them")]}


def refund_tool(runs, failure=RuntimeError):
    def refund(order: int) -> str:
        """Refunds an order."""
        runs.append(order)
        if order == FAILING:
            raise failure("the card has expired")
        return f"refunded {order}"

    return refund


class FakeChatModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def langchain_agent(middleware, runs, orders=ORDERS, **options):
    calls = [{"name": "refund", "args": {"order": order}, "id": f"call-{order}"} for order in orders]
    model = FakeChatModel(messages=iter([AIMessage("", tool_calls=calls), AIMessage("Done")]))
    tool = StructuredTool.from_function(refund_tool(runs, ToolException), handle_tool_error=True)
    return create_agent(model, [tool], middleware=[middleware], **options)


def with_langchain(sayso, runs):
    return langchain_agent(SaysoMiddleware(sayso), runs).invoke(PROMPT)


def with_langchain_async(sayso, runs):
    return asyncio.run(langchain_agent(SaysoMiddleware(sayso), runs).ainvoke(PROMPT))


def openai_agent(tool):
    calls = [agents.testing.function_call("refund", {"order": order}, call_id=f"call-{order}") for order in ORDERS]
    model = agents.testing.ScriptedModel([calls, [agents.testing.assistant_message("Done")]])
    return agents.Agent("billing", model=model, tools=[tool])


def with_openai_agents(sayso, runs):
    agent = openai_agent(agents.function_tool(refund_tool(runs), needs_approval=True))
    assert asyncio.run(openai_agents.run(sayso, agent, "Refund them", run_config=UNTRACED)).final_output == "Done"
    return agent.model.calls[-1].input


def with_openai_agents_streamed(sayso, runs):
    tool = agents.function_tool(sayso.guard()(refund_tool(runs)), failure_error_function=lambda _, error: str(error))
    agent = openai_agent(tool)

    async def stream():
        return [event async for event in agents.Runner.run_streamed(agent, "Go", run_config=UNTRACED).stream_events()]

    asyncio.run(stream())
    return agent.model.calls[-1].input


def with_pydantic_ai(sayso, runs):
    calls = [pydantic_ai.ToolCallPart("refund", f'{{"order": {order}}}') for order in ORDERS]
    replies = iter([calls, [pydantic_ai.TextPart("Done")]])
    model = FunctionModel(lambda *_: pydantic_ai.ModelResponse(next(replies)))
    tool = pydantic_ai.Tool(refund_tool(runs, pydantic_ai.exceptions.ToolFailed), requires_approval=True)
    agent = pydantic_ai.Agent(model, tools=[tool], capabilities=[SaysoApprovals(sayso)])
    return asyncio.run(agent.run("Refund them")).all_messages()


@pytest.mark.parametrize(
    "framework",
    [with_langchain, with_langchain_async, with_openai_agents, with_openai_agents_streamed, with_pydantic_ai],
)
def test_only_approved_calls_run_and_the_model_reads_the_rest(framework, sayso, reviewer, meanwhile):
    runs = []
    conversation = meanwhile(framework, sayso.using(requested_by="bo@example.com"), runs)
    rejected, approved, failing = (reviewer.pending(order=order) for order in ORDERS)
    assert (runs, approved["requested_by"]) == ([], "bo@example.com")

    reviewer.decide(approved, "approve")
    assert reviewer.wait_for(lambda: reviewer.outcome(approved))["result"] == "succeeded"
    assert runs == [APPROVED]

    reviewer.decide(failing, "approve")
    reviewer.decide(rejected, "reject", reason="Already refunded")
    assert REJECTION in str(conversation.result())
    assert f"refunded {APPROVED}" in str(conversation.result())
    assert runs == [APPROVED, FAILING]
    assert reviewer.outcome(failing)["result"] == "failed"


def test_pydantic_ai_asks_about_tools_that_are_not_marked(sayso, reviewer, meanwhile):
    runs = []
    agent = pydantic_ai.Agent(TestModel(), tools=[refund_tool(runs)], capabilities=[SaysoApprovals(sayso)])
    conversation = meanwhile(asyncio.run, agent.run("Refund it"))
    reviewer.decide(reviewer.pending(), "reject", reason="Already refunded")
    assert REJECTION in str(conversation.result().all_messages())
    assert runs == []


@pytest.mark.parametrize("blocking", [True, False])
def test_a_graph_interrupts_and_only_a_reviewer_lets_it_on(blocking, sayso, reviewer):
    runs, config = [], {"configurable": {"thread_id": "chat-1"}}
    agent = langchain_agent(SaysoMiddleware(sayso, interrupt=True), runs, [APPROVED], checkpointer=InMemorySaver())

    def invoke(input):
        return agent.invoke(input, config) if blocking else asyncio.run(agent.ainvoke(input, config))

    assert invoke(PROMPT)["__interrupt__"][0].value["sayso_request"] == reviewer.pending()["id"]
    assert "__interrupt__" in invoke(Command(resume="approve"))
    assert (runs, len(reviewer.requests("pending"))) == ([], 1)

    reviewer.decide(reviewer.pending(), "approve")
    assert invoke(Command(resume=True))["messages"][-1].content == "Done"
    assert runs == [APPROVED]

"""OpenAI Agents: mark tools with `needs_approval=True`, and call `run(sayso, agent, input)` for `Runner.run`."""

import asyncio
from typing import Any

from agents import Agent, Runner, RunResult, ToolApprovalItem, ToolCallOutputItem, TResponseInputItem
from agents.tool import default_tool_error_function

from . import Permit, Sayso, SaysoError, loads


async def run(sayso: Sayso, agent: Agent[Any], input: str | list[TResponseInputItem], **options: Any) -> RunResult:
    """Like `Runner.run`, with Sayso answering each interruption. A call runs as soon as it is approved."""
    result = await Runner.run(agent, input, **options)
    options.pop("context", None)
    # The framework gives the model this text in place of a tool's exception, and keeps no other sign of the failure.
    failed = default_tool_error_function(result.context_wrapper, Exception())
    waiting: dict[tuple[str, str | None], asyncio.Task[Permit]] = {}
    try:
        while result.interruptions:
            items = {(item.agent.name, item.call_id): item for item in result.interruptions}
            waiting |= {call: asyncio.create_task(_permit(sayso, items[call])) for call in items if call not in waiting}
            await asyncio.wait([waiting[call] for call in items], return_when=asyncio.FIRST_COMPLETED)
            state, permits = result.to_state(), {}
            for call in [call for call in items if waiting[call].done()]:
                try:
                    permits[call] = waiting.pop(call).result()
                    state.approve(items[call])
                except SaysoError as refusal:
                    state.reject(items[call], rejection_message=str(refusal))
            result = await Runner.run(agent, state, **options)
            for item in reversed(result.new_items):
                if isinstance(item, ToolCallOutputItem) and (
                    permit := permits.pop((item.agent.name, item.call_id), None)
                ):
                    await sayso.aio.report(permit, item.output if item.output == failed else None)
    finally:
        for task in waiting.values():
            task.cancel()
        await asyncio.gather(*waiting.values(), return_exceptions=True)
    return result


async def _permit(sayso: Sayso, item: ToolApprovalItem) -> Permit:
    # Shell and patch tools have no `arguments`: what they would do is in the call itself.
    arguments = item.raw_item if item.arguments is None else loads(item.arguments or "{}")
    return await sayso.aio.permit(item.qualified_name or "unnamed", arguments)

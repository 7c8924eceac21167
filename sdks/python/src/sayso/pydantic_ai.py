"""Pydantic AI: `Agent(model, capabilities=[SaysoApprovals(sayso)])`."""

from typing import Any

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolCallPart, ToolDefinition
from pydantic_ai.capabilities import HandleDeferredToolCalls, WrapToolExecuteHandler
from pydantic_ai.exceptions import ToolFailed

from . import Sayso, SaysoError, loads


class SaysoApprovals(HandleDeferredToolCalls[Any]):
    """Puts every tool call to Sayso, those of tools with `requires_approval` included."""

    def __init__(self, sayso: Sayso) -> None:
        super().__init__(handler=_pass_to_execution)
        self.sayso = sayso.aio

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        try:
            permit = await self.sayso.permit(call.tool_name, loads(call.args_as_json_str()))
        except SaysoError as refusal:
            raise ToolFailed(str(refusal)) from refusal
        return await self.sayso.run(permit, lambda _: handler(args))


def _pass_to_execution(ctx: RunContext[Any], requests: DeferredToolRequests) -> DeferredToolResults | None:
    # Deferred calls are answered as a batch. Asking at execution instead lets each run the moment it is approved.
    return requests.build_results(approve_all=True) if requests.approvals else None

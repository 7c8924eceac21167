"""LangChain and LangGraph: `create_agent(model, tools, middleware=[SaysoMiddleware(sayso)])`."""

from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command, interrupt

from . import About, Permit, Sayso, SaysoError, StillPending

Output = ToolMessage | Command[Any]


class SaysoMiddleware(AgentMiddleware[Any, Any]):
    """Puts every tool call to Sayso. List it last, so that no other middleware changes a call that was approved.

    With `interrupt`, a held call interrupts the graph instead of waiting in this process. Resume it with any value:
    only a reviewer's decision lets the tool run, and until then the graph interrupts again.
    """

    def __init__(self, sayso: Sayso, *, interrupt: bool = False) -> None:
        self.sayso, self.interrupts = sayso, interrupt

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Output]) -> Output:
        try:
            permit = self._permit(request)
        except SaysoError as refusal:
            return _refusal(request, refusal)
        try:
            output = handler(request)
        except Exception as error:
            self.sayso.report(permit, error)
            raise
        self.sayso.report(permit, _error_in(output))
        return output

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Output]]
    ) -> Output:
        try:
            permit = await self._permit_async(request)
        except SaysoError as refusal:
            return _refusal(request, refusal)
        try:
            output = await handler(request)
        except Exception as error:
            await self.sayso.aio.report(permit, error)
            raise
        await self.sayso.aio.report(permit, _error_in(output))
        return output

    def _permit(self, request: ToolCallRequest) -> Permit:
        call = request.tool_call
        if not self.interrupts:
            return self.sayso.permit(call["name"], call["args"])
        id = self.sayso.submit(call["name"], call["args"], **_same_on_resuming(request)).id
        while True:
            try:
                return self.sayso.claim(id, timeout=0)
            except StillPending as pending:
                interrupt({"sayso_request": id, "message": str(pending)})

    async def _permit_async(self, request: ToolCallRequest) -> Permit:
        call = request.tool_call
        if not self.interrupts:
            return await self.sayso.aio.permit(call["name"], call["args"])
        id = (await self.sayso.aio.submit(call["name"], call["args"], **_same_on_resuming(request))).id
        while True:
            try:
                return await self.sayso.aio.claim(id, timeout=0)
            except StillPending as pending:
                interrupt({"sayso_request": id, "message": str(pending)})


def _same_on_resuming(request: ToolCallRequest) -> About:
    """A resumed node starts again from its top, perhaps on another host, and must find the request that it made."""
    where = request.runtime.config["configurable"]
    return {"key": f"{where['thread_id']}/{where['checkpoint_ns']}/{request.tool_call['id']}", "context": {}}


def _refusal(request: ToolCallRequest, refusal: SaysoError) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(str(refusal), tool_call_id=call["id"], name=call["name"], status="error")


def _error_in(output: Output) -> str | None:
    return output.text if isinstance(output, ToolMessage) and output.status == "error" else None

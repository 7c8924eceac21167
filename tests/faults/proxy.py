"""The network. It spreads connections over the nodes, loses or delays what they carry, and records what got through."""

import asyncio
import random
import time

from wire import BROKEN, parse, read_message, with_body


class Proxy:
    def __init__(self, journal, nodes, lie):
        self.journal, self.nodes, self.lie = journal, nodes, lie
        self.lossy_until = self.silent_until = 0
        self.dropped, self.requests = 0, set()

    async def start(self):
        self.server = await asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=2048)
        self.port = self.server.sockets[0].getsockname()[1]

    async def serve(self, client_in, client_out):
        node_out, asked = None, []

        async def forward_calls():
            while True:
                head, body = await read_message(client_in)
                asked[:] = *head.decode().split(" ")[:2], body
                await self.cross()
                node_out.write(with_body(head, self.lie.call(asked[1], body)))

        async def forward_replies():
            while True:
                head, body = await read_message(node_in)
                await self.cross()
                if time.monotonic() < self.lossy_until and random.random() < 0.5:
                    self.dropped += 1
                    return
                body = self.lie.reply(*asked[1:], body)
                if asked[0] == "POST" and asked[1].startswith("/v1/requests") and head[9:12] in (b"200", b"201"):
                    self.acknowledge(*asked[1:], parse(body))
                client_out.write(with_body(head, body))

        try:
            node_in, node_out = await asyncio.open_connection("127.0.0.1", random.choice(self.nodes))
            pumps = [asyncio.create_task(pump()) for pump in (forward_calls, forward_replies)]
            try:
                for ended in (await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED))[0]:
                    ended.result()
            finally:
                for pump in pumps:
                    pump.cancel()
                await asyncio.gather(*pumps, return_exceptions=True)
        except (*BROKEN, asyncio.CancelledError):
            pass
        finally:
            for end in filter(None, (client_out, node_out)):
                end.close()

    async def cross(self):
        """On a silent link a message arrives late and out of order, or never."""
        if (silence := self.silent_until - time.monotonic()) > 0:
            await asyncio.sleep(silence + random.random() / 5)
            if random.random() < 0.3:
                raise EOFError

    def acknowledge(self, path, call, reply):
        match path.split("?")[0].split("/")[3:]:
            case [request, "claim"] if reply["run"]:
                self.journal.add("permitted", id=request, claimant=parse(call)["claimant"])
            case [_, "claim"]:
                pass
            case rest:
                self.requests.add(reply["id"])
                action = parse(call)["action"] if rest[-1:] == ["decision"] else None
                seen = {field: reply[field] for field in ("id", "digest", "status", "version")}
                self.journal.add("acknowledged", **seen, action=action, has_outcome=reply["outcome"] is not None)

"""Just enough HTTP to call the server, and to stand between it and its clients."""

import asyncio
import json
import re

LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
BROKEN = (OSError, EOFError, TimeoutError)


async def read_message(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    length = LENGTH.search(head)
    return head, await reader.readexactly(int(length[1])) if length else b""


def with_body(head, body):
    return LENGTH.sub(b"content-length: %d" % len(body), head) + body


def parse(text):
    """Decimals stay text, so that 10.50 differs from 10.5."""
    return json.loads(text, parse_float=str)


def raw_arguments(message):
    """The text of the `arguments` field, byte for byte."""
    start = re.search(r'"arguments":\s*', message).end()
    return message[start : json.JSONDecoder().raw_decode(message, start)[1]]


class Client:
    """Repeats each call until the server answers it with something other than a 5xx."""

    def __init__(self, port, token):
        self.port, self.token, self.idle = port, token, []

    async def send(self, method, path, body=""):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
        head = (
            f"{method} /v1/{path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {self.token}\r\n"
            f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
        )
        while True:
            writer = None
            try:
                reader, writer = self.idle.pop() if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
                writer.write(head.encode() + body)
                reply, text = await read_message(reader)
                self.idle.append((reader, writer))
                writer = None
                if (status := int(reply[9:12])) < 500:
                    return status, text.decode()
            except BROKEN:
                self.close()
            finally:
                if writer:
                    writer.close()
            await asyncio.sleep(0.1)

    async def call(self, method, path, body=""):
        status, text = await self.send(method, path, body)
        assert status < 300, f"{method} {path}: {text}"
        return parse(text)

    def close(self):
        while self.idle:
            self.idle.pop()[1].close()

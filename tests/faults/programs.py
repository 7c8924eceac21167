"""Starts the real programs, and starts them again when they die."""

import asyncio
import contextlib
import os
import signal
import socket
from asyncio.subprocess import PIPE


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def output_of(*argv):
    process = await asyncio.create_subprocess_exec(*argv, stdout=PIPE, stderr=PIPE)
    out, err = await process.communicate()
    assert process.returncode == 0, f"{argv}: {err.decode()}"
    return out.decode()


class Programs:
    def __init__(self, folder):
        self.folder, self.running = folder, {}
        self.log = (folder / "stderr.log").open("ab", buffering=0)

    @contextlib.asynccontextmanager
    async def run(self, kind, *argv, **env):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1", **env}
        # Python ignores SIGXFSZ. With that inherited, a write past the size limit fails as on a full disk.
        process = await asyncio.create_subprocess_exec(
            *argv, env=env, cwd=self.folder, stdin=PIPE, stdout=PIPE, stderr=PIPE, restore_signals=False, limit=1 << 26
        )
        self.running[process] = kind
        logging = asyncio.create_task(self.copy_errors(process))
        try:
            yield process
        finally:
            self.signal(process, signal.SIGKILL)
            del self.running[process]
            process.stdin.close()
            await process.wait()
            await logging

    async def copy_errors(self, process):
        async for line in process.stderr:
            self.log.write(line)

    def of_kind(self, kind):
        return [process for process, own in self.running.items() if own == kind and process.returncode is None]

    def signal(self, process, number):
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, number)

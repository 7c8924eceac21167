"""What goes wrong. Each fault heals by itself, and says whether it found something to strike."""

import asyncio
import contextlib
import os
import random
import resource
import shutil
import signal
import time

from actors import GATES
from programs import output_of


def kill(*kinds):
    async def fault(run):
        victims = run.programs.of_kind(random.choice(kinds))
        if victims:
            run.programs.signal(random.choice(victims), signal.SIGKILL)
        return bool(victims)

    return fault


async def freeze_server(run):
    victims = run.programs.of_kind("server")[:1]
    for number, pause in ((signal.SIGSTOP, random.uniform(0.05, 0.5)), (signal.SIGCONT, 0)):
        for victim in victims:
            run.programs.signal(victim, number)
        await asyncio.sleep(pause)
    return bool(victims)


async def drop_replies(run):
    run.proxy.lossy_until = time.monotonic() + random.uniform(0.05, 0.3)
    return True


async def silence_links(run):
    run.proxy.silent_until = time.monotonic() + random.uniform(0.05, 0.8)
    return True


async def restart_database(run):
    await output_of(os.environ["SAYSO_TEST_POSTGRES_CTL"], "restart", "-m", "immediate")
    return True


async def cut_database_connections(run):
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    await output_of("psql", run.database, "-c", f"SELECT pg_terminate_backend(pid) {others}")
    return True


async def fail_writes(run):
    """Stands in for a full disk, and needs no privilege."""
    victims = run.programs.of_kind("server") + run.programs.of_kind("inbox")
    for size, pause in ((0, random.uniform(0.05, 0.4)), (resource.RLIM_INFINITY, 0)):
        for victim in victims:
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(victim.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        await asyncio.sleep(pause)
    return bool(victims)


async def fill_disk(run):
    """Shrinks the run's own tmpfs to what is on it."""
    total, used, _ = shutil.disk_usage(run.disk)
    try:
        await output_of("mount", "-o", f"remount,size={used + 4096}", run.disk)
    except AssertionError:
        # It has grown since it was measured.
        return False
    await asyncio.sleep(random.uniform(0.1, 0.6))
    await output_of("mount", "-o", f"remount,size={total}", run.disk)
    # PostgreSQL may shut down when it cannot write its log.
    return run.engine != "postgres" or await restart_database(run)


def faults_for(run):
    faults = {"kill -9 server": kill("server"), "kill -9 inbox": kill("inbox"), "kill -9 gate": kill(*GATES)}
    more = [freeze_server, drop_replies, silence_links, fill_disk if run.disk else fail_writes]
    if run.engine == "postgres":
        more += [restart_database, cut_database_connections]
    return faults | {fault.__name__.replace("_", " "): fault for fault in more}

import asyncio
import multiprocessing
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import BaseModel, SecretStr
from sayso import NotPermitted, Refused, Sayso, StillPending, dumps, loads


class Line(BaseModel):
    price: Decimal


@dataclass
class Place:
    path: Path


def test_numbers_keep_their_digits():
    text = '[9007199254740993,10.50,0.1,1e+16,-0.0,123456789012345678901234567890,"10.50"]'
    assert dumps(loads(text)) == text
    assert [type(number) for number in loads("[0.5,0.50]")] == [float, Decimal]


def test_a_guarded_function_gets_its_own_types_back(sayso, reviewer, meanwhile):
    @sayso.guard(title="Bill", describe=lambda lines, *_, **__: {"impact": 94 + len(lines)})
    def bill(lines: list[Line], place: Place, /, rate: float, untyped, *more, on: date = date(2027, 1, 4), **rest):
        return lines, place, rate, untyped, more, on, rest

    given = [Line(price=Decimal("10.50"))], Place(Path("/srv")), 0.1, Decimal("2.5")
    call = meanwhile(bill, *given, 7, note=None)
    request = reviewer.decide(reviewer.pending(), "approve")
    assert repr(call.result()) == repr((*given, (7,), date(2027, 1, 4), {"note": None}))
    assert (request["tool"], request["title"], request["impact"]) == ("bill", "Bill", 95)
    assert dumps(request["arguments"]) == (
        '{"lines":[{"price":10.50}],"place":{"path":"/srv"},"rate":0.1,"untyped":2.5,'
        '"more":[7],"on":"2027-01-04","rest":{"note":null}}'
    )


def test_changing_the_arguments_during_the_wait_changes_nothing(sayso, reviewer, meanwhile):
    paths = ["/tmp/a"]
    call = meanwhile(sayso.guard("delete")(lambda paths: paths), paths)
    request = reviewer.pending()
    paths.append("/etc")
    reviewer.decide(request, "approve")
    assert call.result() == ["/tmp/a"]


def test_self_and_local_parameters_are_not_sent(sayso, reviewer):
    class Store:
        @sayso.guard(local=["connection"])
        def read_row(self, connection, row):
            return self, connection, row

    store, connection = Store(), object()
    assert store.read_row(connection, 3) == (store, connection, 3)
    assert reviewer.requests("allowed")[0]["arguments"] == {"row": 3}


@pytest.mark.parametrize(
    "value", [object(), SecretStr("a"), float("nan"), Decimal("NaN"), "\ud800", "x" * (8 << 20)], ids=type
)
def test_what_cannot_be_shown_does_not_run(sayso, value):
    with pytest.raises(Refused, match="Nothing ran"):
        sayso.guard("read_it")(lambda value: pytest.fail("it ran"))(value)


def test_what_holds_itself_or_is_too_deep_does_not_run(sayso):
    loop, deep = [], []
    loop.append(loop)
    for _ in range(5000):
        deep = [deep]
    for value in [loop, deep]:
        with pytest.raises(Refused, match="Nothing ran"):
            sayso.permit("read_it", value)


def test_a_misspelt_field_is_an_error(sayso):
    with pytest.raises(Refused, match="impakt"):
        sayso.permit("read_it", impakt=99)


def test_a_key_that_is_sent_twice_runs_once(sayso):
    read = sayso.guard("read_it", key="run-1/call-1")(lambda: "ran")
    assert read() == "ran"
    with pytest.raises(Refused) as refusal:
        read()
    assert refusal.value.code == "already_claimed"


def test_a_timeout_withdraws(sayso, reviewer):
    with pytest.raises(NotPermitted, match="within 1 seconds"):
        sayso.permit("delete", timeout=1)
    assert reviewer.requests("withdrawn")[0]["gives_up_at"]


def test_questions(sayso, reviewer, meanwhile):
    asking = meanwhile(sayso.ask, "Which day?", ["Monday", "Friday"], impact=95)
    reviewer.decide(reviewer.pending(), "answer", answer="Friday")
    assert asking.result().answer == "Friday"
    assert asyncio.run(sayso.aio.ask("Which?", ["A", "B"], fallback="B")).answer == "B"
    unanswered = asyncio.run(sayso.aio.ask("Why?"))
    assert (unanswered.answer, unanswered.status) == (None, "expired")


def test_another_process_resumes_by_id(sayso, reviewer):
    id = sayso.submit("refund", {"order": 9007199254740993, "amount": Decimal("10.50")}).id
    with pytest.raises(StillPending):
        sayso.resume(id, pytest.fail, timeout=0)
    request = reviewer.decide(reviewer.pending(), "approve")
    code = f"import sayso; sayso.Sayso().resume({id!r}, lambda order, amount: print(order, amount))"
    env = os.environ | {"SAYSO_URL": reviewer.url, "SAYSO_TOKEN": reviewer.key}
    assert subprocess.check_output([sys.executable, "-c", code], env=env) == b"9007199254740993 10.50\n"
    assert reviewer.outcome(request)["result"] == "succeeded"


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_each_get_the_replies_to_their_own_calls(reviewer):
    sayso = Sayso(reviewer.url, reviewer.key, patience=5)
    sayso.submit("read_it")

    def work(tool, status):
        assert {sayso.submit(tool, {"n": n}).status for n in range(30)} == {status}

    fork = multiprocessing.get_context("fork")
    workers = [fork.Process(target=work, args=call) for call in [("read_it", "allowed"), ("wipe", "pending")] * 2]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * 4


def test_of_twenty_workers_one_runs(sayso, reviewer):
    runs = []

    async def refund(order):
        runs.append(order)

    async def workers():
        id = (await sayso.aio.submit("refund", {"order": 7})).id
        ends = asyncio.gather(*(sayso.aio.resume(id, refund) for _ in range(20)), return_exceptions=True)
        await asyncio.to_thread(reviewer.decide, reviewer.pending(), "approve")
        return await ends

    assert [end.code for end in asyncio.run(workers()) if end] == ["already_claimed"] * 19
    assert runs == [7]


def test_async_calls_take_plain_functions_and_async_callbacks(sayso, reviewer):
    async def approve(request):
        reviewer.decide(reviewer.pending(), "approve")

    id = asyncio.run(sayso.aio.submit("refund", {"order": 7}, on_pending=approve)).id
    with pytest.raises(TypeError, match="aio"):
        sayso.resume(id, approve)
    assert asyncio.run(sayso.aio.resume(id, lambda order: order, timeout=0)) == 7


def test_a_withdrawn_request_cannot_be_resumed(sayso):
    id = sayso.submit("refund").id
    assert sayso.withdraw(id).status == "withdrawn"
    with pytest.raises(NotPermitted, match="Withdrawn"):
        sayso.resume(id, pytest.fail)


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("SAYSO_TOKEN", raising=False)
    with pytest.raises(ValueError, match="SAYSO_TOKEN"):
        Sayso()


def test_the_key_never_leaves_this_computer_unencrypted(reviewer, monkeypatch):
    for url in ["http://example.com", "http://127.0.0.1.example.com", "http://localhost.example.com:80/localhost"]:
        with pytest.raises(ValueError, match="unencrypted"):
            Sayso(url, "key")
    for url in ["https://example.com", "HTTP://LocalHost:7296/sayso", "http://[::1]"]:
        Sayso(url, "key")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "example.com")
        assert Sayso(reviewer.url, reviewer.key).submit("deploy", {}).status == "pending"

"""What is waited for, for how long, and what a passing fault may never become."""

import time
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.causes import Cause
from stagebench.configuration.matrix import Model, Rig, parse_matrix
from stagebench.errors import Unmeasured
from stagebench.records.reply import Request
from stagebench.serving.allowance import Allowance, Meter
from stagebench.serving.host import SERVED, Host
from stagebench.serving.model_server import ModelServer
from stagebench.serving.outage import Outages
from stagebench.serving.server_pool import ServerPool, ServingPlan
from tests.support.scripted import LEVELS, Say, error, text_of, well_behaved

HELLO = Request(messages=[{"role": "user", "content": "hello"}], level="default", seed=1, budget=100)


class Timeline:
    def __init__(self, limit=900):
        self.now, self.said = 1.0, []
        self.outages = Outages("m", limit, self.said.append, lambda: self.now)

    def fail(self, item="a", *, answers=False, reached=True, checked=True, retry_after=None):
        """One try, as soon as it is allowed. Whether the item will be tried again."""
        while self.outages.paused:
            self.now += 0.5
        trying = self.outages.admit(item)
        fault = Unmeasured(Cause("http_500"), "down", [], retry_after, answers)
        self.outages.failed(item, fault, reached=reached, checked=checked)
        if trying:
            self.outages.tried()
        return self.outages.should_repeat(item)

    def wait_out(self, **how):
        times = [self.now]
        while self.fail(**how):
            times.append(self.now)
        return times, self.now - times[0]


@pytest.mark.parametrize(
    ("how", "seconds"),
    [
        ({}, 900),
        ({"answers": True}, 180),
        ({"checked": False}, 180),
        ({"checked": False, "reached": False}, 0),
        ({"retry_after": 3600}, 0),
    ],
)
def test_how_long_a_server_is_waited_for(how, seconds):
    assert Timeline().wait_out(**how)[1] == seconds


def test_the_pauses_double_up_to_half_a_minute():
    times = Timeline().wait_out()[0][1:9]
    assert [later - earlier for earlier, later in pairwise(times)] == [1, 2, 4, 8, 16, 30, 30]


def test_one_request_tries_the_server_while_the_others_are_put_off():
    timeline = Timeline()
    timeline.fail()
    timeline.now += 1
    assert timeline.outages.admit("b")
    with pytest.raises(Unmeasured, match="http_500"):
        timeline.outages.admit("c")
    assert timeline.outages.should_repeat("c")
    assert "failed for 1 s (http_500)" in timeline.outages.replied()
    assert not timeline.outages.admit("c")


def test_a_model_that_was_given_up_fails_at_once_and_for_good():
    timeline = Timeline()
    timeline.wait_out()
    with pytest.raises(Unmeasured, match="http_500"):
        timeline.outages.admit("b")
    assert not timeline.outages.should_repeat("b")
    assert "has failed for 900 s" in timeline.said[-1]


def test_a_prompt_that_always_fails_is_not_taken_for_an_outage():
    timeline = Timeline()
    assert timeline.fail(answers=True)
    assert not timeline.outages.paused
    assert timeline.outages.replied() is None
    assert timeline.wait_out(answers=True)[1] < 5


def test_a_server_that_is_just_back_gets_the_benefit_of_the_doubt():
    timeline = Timeline()
    while timeline.now < 400:
        timeline.fail()
    assert timeline.fail(answers=True)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), min_size=1, max_size=5), st.integers(0, 300))
def test_no_pattern_of_faults_is_waited_for_beyond_the_limit(pattern, limit):
    timeline = Timeline(limit)
    for item, answers in pattern * 100:
        if not timeline.fail(item, answers=answers):
            break
    else:
        pytest.fail("it would wait for ever")
    assert timeline.now <= 1 + limit + 1


def test_an_entry_with_no_retries_is_not_waited_for_unless_it_says_so():
    entry = {"base_url": "http://127.0.0.1:1/v1", "model": "m"}
    more = [{}, {"retries": 0}, {"retries": 0, "outage_seconds": 5}]
    assert [Model(**entry, **keys).outage_limit for keys in more] == [900, 0, 5]


def test_requests_that_fail_use_up_no_budget():
    def fail():
        raise Unmeasured(Cause.CONNECTION, "down")

    meter = Meter(Allowance(calls=1))
    for _ in range(2):
        with pytest.raises(Unmeasured, match="connection"):
            meter.charge(fail)


def pool_of(tmp_path, entry, earlier=None):
    """As `tune` has it: the request itself waits. With how the model was served, as that is recorded."""
    matrix = parse_matrix(tmp_path / "models.toml", {"models": {"m": {"retries": 0, "outage_seconds": 60, **entry}}})
    host, kept = Host(matrix, SERVED, print), []
    plan = ServingPlan({"item": "m"}, {"m": host.describe("m").model_copy(update={"serving": earlier})}, 600)
    return ServerPool(matrix, {SERVED: host}, plan, lambda name, serving, log: kept.append(serving), print), kept


def failing(times, when, answer, otherwise=well_behaved):
    left = [answer] * times
    return lambda request: left.pop() if left and when(request) else otherwise(request)


def failed(serving):
    return [check.name for check in serving.compatibility.checks if not check.passed]


@pytest.mark.parametrize(
    ("times", "when", "answer"),
    [
        (2, lambda request: True, error(503, "loading")),
        (3, lambda request: "code word" in text_of(request), error(500, "oops")),
        (3, lambda request: "How many" in text_of(request), error(429, "slow down")),
        (3, lambda request: "tools" in request, error(502, "bad gateway")),
        (1, lambda request: "How many" in text_of(request), error(404, "no route")),
        (1, lambda request: True, error(400, "try later")),
    ],
    ids=["greeting", "prompt", "levels", "tools", "a refusal", "a refused greeting"],
)
def test_a_passing_fault_in_the_check_is_no_finding(tmp_path, server, times, when, answer):
    entry = server.add("m", "hi", failing(times, when, answer), levels=LEVELS, sampling={"top_k": 20})
    pool, kept = pool_of(tmp_path, entry)
    with closing(pool):
        assert pool.ask("item", HELLO).sent["top_k"] == 20
    assert failed(kept[-1]) == []


def test_a_fault_that_outlasts_the_wait_is_a_finding_until_the_next_start(tmp_path, server):
    check = failing(99, lambda request: "code word" in text_of(request), error(500, "oops"))
    pool, kept = pool_of(tmp_path, server.add("m", "hi", check, outage_seconds=1))
    with closing(pool):
        assert pool.ask("item", HELLO).text == "hi"
    assert failed(kept[-1]) == ["prompt"]
    pool, kept = pool_of(tmp_path, server.add("m", "hi"), kept[-1])
    with closing(pool):
        pool.recheck()
    assert failed(kept[-1]) == []


def test_a_server_that_says_why_it_takes_no_tools_is_not_waited_for(tmp_path, server):
    check = failing(99, lambda request: "tools" in request, error(500, "tools param requires --jinja flag"))
    pool, kept = pool_of(tmp_path, server.add("m", "hi", check))
    with closing(pool):
        pool.ask("item", HELLO)
    assert (failed(kept[-1]), kept[-1].notes) == (["tools"], [])


@pytest.mark.parametrize(("faults", "kind"), [(1, "vLLM"), (99, None)])
def test_a_passing_fault_does_not_hide_which_server_it_is(server, faults, kind):
    listing = {"data": [{"id": "m", "owned_by": "vllm", "max_model_len": 8192}]}
    server.documents["/v1/models"] = failing(faults, lambda _: True, error(500, "oops"), lambda _: listing)
    model_server = ModelServer(Model(**server.add("m", "hi", retries=0)), Rig(), None)
    model_server.open(None, 600)
    assert model_server.serving.server == kind


def test_a_server_that_comes_back_as_another_is_not_used(tmp_path, server):
    def listing(context):
        return {"data": [{"id": "m", "owned_by": "vllm", "max_model_len": context}]}

    def restart(request):
        server.documents["/v1/models"] = listing(4096)
        server.add("m", "hi", failing(1, lambda _: True, error(503, "loading")))
        return error(503, "loading")

    server.documents["/v1/models"] = listing(8192)
    with closing(pool_of(tmp_path, server.add("m", restart))[0]) as pool, pytest.raises(Unmeasured, match="changed"):
        pool.ask("item", HELLO)


def test_retry_after_sets_the_pause(tmp_path, server):
    script = failing(1, lambda _: True, error(429, "wait", **{"Retry-After": "2"}), lambda _: Say("hi"))
    pool, kept = pool_of(tmp_path, server.add("m", script))
    began = time.monotonic()
    with closing(pool):
        assert pool.ask("item", HELLO).text == "hi"
        assert "(http_429)" in kept[-1].notes[0]
    assert time.monotonic() - began >= 2

"""Reading JSON as models write it, and offering skills as people write them."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.records.agent import AgentConfig
from stagebench.records.reply import Reply, Usage
from stagebench.solvers.structured import Decoding, Undecodable, exchange, json_reader, schema_of
from stagebench.solvers.team import Acceptance, Decomposition, Plan, Review

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
PLAN = Plan(steps=['Return {} when d[k] is "x"', "```"], risks=[])
HABITS = [
    "{json}",
    "It wrote:\n```python\nreturn {'a': x[0]}\n```\nSo:\n```json\n{json}\n```",
    "```\nfn main() {\n```\n{json}",
    '```json\n{"name": "package"}\n```\nHere it is: {json}',
    "{json}\nI left the [locked] line and {braces} alone. See [1].",
    'A draft: {"steps": ["no"], "risks": ["no"]}\nBetter:\n{json}',
    f"The schema is {json.dumps(schema_of(Plan))}, so: {{json}}",
    f"{{json}}\nThat fits {json.dumps(schema_of(Plan))}",
    '{json}\nWith no work to do, I would send {"steps": [], "risks": []}.',
    '{"plan": {json}}',
    "[{json}]",
    '<think>{"steps": ["no"], "risks": []}</think>\n````JSON\r\n{json}\r\n````<|im_end|>',
    'An open {"quote: here\n\n```json\n{json}\n```',
]


def read(shape, text, finish="stop", partly=None):
    return json_reader(shape, partly=partly)(Reply(text=text, usage=Usage(finish_reason=finish)), True)


@pytest.mark.parametrize("habit", HABITS)
def test_json_is_found_among_other_text(habit):
    assert read(Plan, habit.replace("{json}", PLAN.model_dump_json(indent=1))) == PLAN


@quick
@given(st.sampled_from(HABITS), st.lists(st.text("{}[]\"'\\`\n:,aé ", min_size=1, max_size=12), max_size=3))
def test_valid_json_keeps_its_value_whatever_its_strings_hold(habit, steps):
    plan = Plan(steps=steps, risks=["r"])
    assert read(Plan, habit.replace("{json}", plan.model_dump_json())) == plan


@pytest.mark.parametrize(
    "text",
    [
        '{"steps": ["a"], "risks": null}',
        "Sure: {'steps': ['a'], 'risks': None} [done]",
        '{"Steps": "a", "Risks": [null]}',
        '{steps: ["a",], risks: [],}\nNote [1].',
        '```json\n{"steps": ["a"], // one\n"risks": []\n```\nNote {x}.',
    ],
)
def test_slips_are_mended(text):
    assert read(Plan, text) == Plan(steps=["a"], risks=[])


def test_null_is_nothing_but_never_a_decision():
    assert read(Review, '{"findings": null, "repair": null}') == Review(findings=[], repair=False)
    with pytest.raises(Undecodable, match="accept"):
        read(Acceptance, '{"accept": null, "reason": "Unsure."}')


@pytest.mark.parametrize("text", ["", "Success!", "{}", "[]", '{"steps": ["a"]}', json.dumps(schema_of(Plan))])
def test_no_answer_is_made_up(text):
    with pytest.raises(Undecodable):
        read(Plan, text)


def test_only_a_reader_that_is_told_takes_part_of_a_list():
    cut, told = '{"subtasks": [{"files": ["a"], "instructions": "A."}, {"files": ["b"], "instructions": "Half', []
    with pytest.raises(Undecodable, match="token limit"):
        read(Decomposition, cut, "length")
    assert [part.files for part in read(Decomposition, cut, "length", told.append).subtasks] == [["a"]]
    assert told == ["it reached the token limit, or went into a loop"]


def test_a_list_needs_no_object_around_it():
    assert read(Decomposition, '```json\n[{"files": "a", "instructions": null}]\n```').subtasks[0].files == ["a"]


@pytest.mark.parametrize("text", ['{"a":' * 40_000, '{"' * 100_000, "{a:[" * 2000, '{"a":"\\' * 500], ids=len)
def test_a_reply_of_nothing_but_openings_is_refused_quickly(text):
    began = time.process_time()
    with pytest.raises(Undecodable):
        read(Plan, text)
    assert time.process_time() - began < 5


@pytest.mark.parametrize(
    ("following", "steps"), [('{"steps": ["b"], "risks": []}', ["b"]), ('{"accept": true}', ["a"])]
)
def test_a_saved_second_try_is_the_one_that_counts(following, steps):
    replies = [Reply(text='{"steps": ["a"], "risks": null}'), Reply(text=following)]
    plan = exchange(lambda history: replies.pop(0), [], json_reader(Plan), Decoding(), lambda: replies[0])
    assert plan.steps == steps


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("---\nname: signs\ndescription: Use for signs.\n---\n\n# Body\n", "Use for signs."),
        ("---\ndescription: >-\n  Use for\n  signs.\nname: signs\n---\nBody", "Use for signs."),
        ('\n--- \nname: signs\ndescription: "Use for \\"signs\\"."  # why\n---', 'Use for "signs".'),
        ("---\nname: signs\ndescription: Use when: a sign\n  is wrong.\n---\n", "Use when: a sign is wrong."),
        ("---\nname: signs\nmetadata:\n  description: no\n---\n# Signs\n", "Signs"),
        ("---\n---\n# Signs\n---\n", "Signs"),
        (f"---\ndescription: {'x' * 500}\n---\n", "x" * 500),
        ("#!/bin/sh\n# Runs the tests\n", "Runs the tests"),
    ],
)
def test_a_skill_is_offered_by_its_description(text, summary):
    assert AgentConfig(harness={"skills/signs/SKILL.md": text}).offered == {"skills/signs/SKILL.md": summary}

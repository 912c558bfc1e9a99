"""`stagebench generate` on a project whose tests also check its types, and refuse names that nothing uses."""

import json

import pytest

from tests.judging.test_javascript_and_ruby_runners import PACKAGES
from tests.support.repositories import Repo
from tests.support.sourced import SourcedSuite

pytestmark = pytest.mark.provisioned

SETTINGS = {"strict": True, "noUnusedLocals": True, "noUnusedParameters": True, "types": [], "lib": ["es5"]}
DOUBLED = """const twice = (n: number) => 2 * n;

export function doubled(numbers: number[]): number[] {
  const found = numbers.map(twice);
  const backwards = found.reverse();
  return backwards;
}
"""
HEAD = """import { doubled } from '../lists';
declare const it: (title: string, body: () => void) => void, require: (name: string) => any;
const assert = require('assert');
"""


def generated(folder, checks):
    """The suite, the output and the restore cases, with a test for each check."""
    files = {
        "package.json": json.dumps({"mocha": {"require": "ts-node/register", "extension": "ts"}}),
        "tsconfig.json": json.dumps({"compilerOptions": SETTINGS}),
        "lists.ts": DOUBLED,
        "test/lists.ts": HEAD + "".join(f"it('n{n}', () => {{\n  {check};\n}});\n" for n, check in enumerate(checks)),
    }
    (repo := Repo(folder / "lists")).commit("Start", files)
    options = ["--test=npx mocha", "--max-cases=2", *(f"--system-package={name}" for name in PACKAGES)]
    done = (suite := SourcedSuite(folder)).fill("generate", repo, *options)
    return suite, done, [case["id"] for case in suite.listed() if case["family"] == "restore"]


def test_the_compiler_does_not_stand_in_for_a_hidden_test(tmp_path):
    weak = [f"assert((doubled({numbers}) || []).every((n) => n > 0))" for numbers in ([3, 7], [4, 9])]
    _, done, made = generated(tmp_path, ["assert.deepEqual(doubled([1, 5]), [10, 2])", *weak])
    assert "the hidden ones pass a trivial body" in done.stdout, done.output
    assert not made


def test_a_right_body_can_do_without_a_helper_that_nothing_else_uses(tmp_path):
    suite, done, made = generated(
        tmp_path, [f"assert.deepEqual(doubled([{a}, {b}]), [{2 * b}, {2 * a}])" for a, b in [(1, 5), (3, 7), (4, 9)]]
    )
    assert made, done.output
    prompt = suite.stagebench("prompt", made[0]).stdout
    assert "that nothing uses" in prompt
    assert "EDIT:" in prompt
    reply = "FILE: lists.ts\n````\nexport const doubled = (all: number[]) => all.map((n) => n + n).reverse();\n````\n"
    assert suite.judge(made[0], reply)["verdict"] == "passed"
    assert suite.judge(made[0], reply.replace(".reverse()", ""))["verdict"] == "failed"

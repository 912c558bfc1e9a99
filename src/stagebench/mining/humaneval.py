"""HumanEval (OpenAI, MIT licence), and EvalPlus's HumanEval+ and MBPP+ (Apache 2.0), from JSON Lines."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from stagebench.cases.material import encode_tree
from stagebench.errors import UserError
from stagebench.mining.command import TestCommand
from stagebench.mining.datasets import read_rows
from stagebench.mining.evalplus import HUMANEVAL_ORACLES, MBPP_ORACLES, Inputs, Problem, hidden_files, restore_types
from stagebench.mining.writer import NewCase, slug


class HumanEvalProblem(Problem):
    test: str = ""

    @model_validator(mode="after")
    def _can_be_judged(self) -> Self:
        if not self.has_inputs and "test" not in self.model_fields_set:
            raise ValueError('has no "test", and none of HumanEval+\'s "base_input" and "plus_input"')
        return self


class MbppProblem(Problem):
    task_id: str = Field(pattern=r"/\d{1,9}$")
    base_input: Inputs = Field(min_length=1)

    @model_validator(mode="after")
    def _with_real_types(self) -> Self:
        number = int(self.task_id.rpartition("/")[2])
        self.base_input, self.plus_input = (restore_types(number, rows) for rows in (self.base_input, self.plus_input))
        return self


def humaneval_cases(source: Path, say: Callable[[str], None] = lambda words: None) -> Iterator[NewCase]:
    problems = read_rows(source, HumanEvalProblem)
    if extra := sum(len(problem.plus_input) for problem in problems):
        say(f"This is HumanEval+: {_also_judged(extra)}")
    if any("import numpy" in problem.test and not problem.has_inputs for problem in problems):
        say("These tests need NumPy, which the judge lacks. For HumanEval+, import EvalPlus's HumanEvalPlus.jsonl.gz.")
    for problem in problems:
        yield _humaneval_plus_case(problem) if problem.has_inputs else _plain_case(problem)


def _also_judged(inputs: int) -> str:
    return f"its {inputs:,} extra {'input is' if inputs == 1 else 'inputs are'} judged too."


def mbpp_cases(source: Path, say: Callable[[str], None] = lambda words: None) -> Iterator[NewCase]:
    try:
        problems = read_rows(source, MbppProblem)
    except UserError as error:
        raise UserError(f"{error}\nThe file to import is EvalPlus's MbppPlus.jsonl.gz.") from None
    say(f"This is MBPP+: {_also_judged(sum(len(problem.plus_input) for problem in problems))}")
    for problem in problems:
        yield NewCase(
            id=slug(problem.task_id),
            family="mbpp",
            origin=f"{problem.task_id}, imported from MBPP+ (EvalPlus, Apache 2.0; MBPP is Google's, CC BY 4.0).",
            task=f"Write the function `{problem.entry_point}` in solution.py, as the text there describes.\n",
            start=encode_tree({"solution.py": problem.prompt}),
            hidden=hidden_files(problem, MBPP_ORACLES),
            reference=encode_tree({"solution.py": problem.prompt + problem.canonical_solution}),
            command=TestCommand("python_functions", ()),
            marker={"language": "python"},
        )


def _humaneval_plus_case(problem: HumanEvalProblem) -> NewCase:
    """It has an id and a series of its own, so that a suite can hold both sets."""
    return replace(
        _plain_case(problem),
        id=slug(f"{problem.task_id} plus"),
        origin=f"{problem.task_id}, imported from HumanEval+ (EvalPlus, Apache 2.0; HumanEval is OpenAI's, MIT).",
        hidden=hidden_files(problem, HUMANEVAL_ORACLES),
        marker={"language": "python", "series": "plus"},
    )


def _plain_case(problem: HumanEvalProblem) -> NewCase:
    # Some tests call the prompt's other functions. They get their own copies, which a solution cannot bend.
    seeding = "    import random\n\n    random.seed(0)\n" if "random" in problem.test else ""
    tests = (
        f"{problem.prompt.rstrip()}\n\n\nfrom solution import {problem.entry_point}\n\n{problem.test}\n\n"
        f"def test_problem():\n{seeding}    check({problem.entry_point})\n"
    )
    return NewCase(
        id=slug(problem.task_id),
        family="humaneval",
        origin=f"{problem.task_id}, imported from HumanEval (OpenAI, MIT licence).",
        task=f"Complete the function `{problem.entry_point}` in solution.py, as its docstring describes.\n",
        start=encode_tree({"solution.py": problem.prompt}),
        hidden=encode_tree({"test_solution.py": tests}),
        reference=encode_tree({"solution.py": problem.prompt + problem.canonical_solution}),
        command=TestCommand("python_functions", ()),
        marker={"language": "python"},
    )

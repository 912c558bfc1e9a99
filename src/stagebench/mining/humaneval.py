"""HumanEval (OpenAI, MIT licence), from JSON Lines."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from stagebench.cases.material import encode_tree
from stagebench.mining.command import TestCommand
from stagebench.mining.datasets import read_rows
from stagebench.mining.writer import NewCase, slug


class Problem(BaseModel):
    task_id: str
    prompt: str
    entry_point: str = Field(pattern=r"^[A-Za-z_]\w*$")
    canonical_solution: str
    test: str


def humaneval_cases(source: Path) -> Iterator[NewCase]:
    for problem in read_rows(source, Problem):
        # Some tests call the prompt's other functions. They get their own copies, which a solution cannot bend.
        seeding = "    import random\n\n    random.seed(0)\n" if "random" in problem.test else ""
        tests = (
            f"{problem.prompt.rstrip()}\n\n\nfrom solution import {problem.entry_point}\n\n{problem.test}\n\n"
            f"def test_problem():\n{seeding}    check({problem.entry_point})\n"
        )
        yield NewCase(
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

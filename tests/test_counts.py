"""Counts read rightly."""

import re

import pytest

from stagebench.counts import counted
from stagebench.reporting.words import Words
from tests.support.suites import ROOT

NOUNS = "cases|trials|commits|mutants|judgements|groups|rows|tests|casos|grupos|filas"


@pytest.mark.parametrize(("number", "words"), [(0, "0 replies"), (1, "1 reply"), (2, "2 replies")])
def test_a_noun_fits_its_number(number, words):
    assert counted(number, "reply", "replies") == words


def test_so_it_does_in_a_report():
    assert [Words("en")("lead_points", points=points) for points in ("-1", "+11")] == ["-1 point", "+11 points"]
    assert Words("es")("partial", judged=0, cases=1) == "parcial: 0 de 1 caso"


def test_no_message_puts_a_bare_number_before_a_plural():
    number = r"\{(?:len\([^{}]*\)|sum\([^{}]*\)|[\w.]*(?:count|total|cases|groups|tried|units)(?:\(\))?)\}"
    sources = [*ROOT.glob("fixtures/*.py"), *ROOT.glob("src/**/*.py"), *ROOT.glob("src/**/words.toml")]
    found = [
        f"{path.name}: {line.strip()}"
        for path in sources
        for line in path.read_text().splitlines()
        if "tuning" not in str(path.relative_to(ROOT)) and "_many = " not in line and "grouped = " not in line
        if re.search(rf"{number} (?:{NOUNS})\b|\b(?:case|trial|error|failure|step)\(s\)", line)
    ]
    assert found == []

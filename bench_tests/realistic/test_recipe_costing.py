"""A kitchen's plan mixes trimmed and bought weights, loses the needs of nested recipes and uses lots out of turn."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "recipe-costing",
    family="realistic",
    series="hard",
    language="ruby",
    format="edits",
    files=[
        "lib/galley/recipe.rb",
        "lib/galley/recipe_graph.rb",
        "lib/galley/price_list.rb",
        "lib/galley/store.rb",
        "lib/galley/forecast.rb",
        "lib/galley/purchasing.rb",
        "lib/galley/planner.rb",
    ],
)
def test_recipe_costing(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)

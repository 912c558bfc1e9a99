"""A wholesaler's first-expired-first-out stock allocation: a Rust engine and a Rails API, written from a brief."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "stock-allocation",
    family="scratch",
    language="rust+ruby",
    files=[
        "engine/Cargo.toml",
        "engine/src/main.rs",
        "web/config.ru",
        "web/config/environment.rb",
        "web/config/routes.rb",
        "web/db/schema.rb",
        "web/app/models/lot.rb",
        "web/app/models/allocation.rb",
        "web/app/controllers/stock_controller.rb",
    ],
)
def test_stock_allocation(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline", cwd="engine")
    judge.tests("behaviour", minitest("behaviour"), hidden=True)
    judge.tests("web_tests", minitest("web"), hidden=True)
    judge.tests("end_to_end", minitest("e2e"), hidden=True)

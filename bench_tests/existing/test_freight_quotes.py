"""A Rust pricing engine and the Rails API that quotes and books freight with it."""

import pytest

from stagebench import cargo, minitest


@pytest.mark.official
@pytest.mark.case(
    "freight-quotes",
    family="existing",
    language="rust+ruby",
    files=["engine/src/rates.rs", "web/app/models/quote.rb", "web/app/models/rate_engine.rb"],
    omit=[
        "engine/Cargo.lock",
        "engine/src/contracts.rs",
        "web/config.ru",
        "web/config/environment.rb",
    ],
)
def test_freight_quotes(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline", cwd="engine")
    judge.tests("engine_tests", cargo("engine"))
    judge.tests("behaviour", cargo("engine"), hidden=True)
    judge.tests("web_tests", minitest("web"), hidden=True)
    judge.tests("end_to_end", minitest("e2e"), hidden=True)

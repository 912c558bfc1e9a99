"""A lender's repayment schedules: a Rust engine and the Rails API in front of it, written from a brief."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "loan-schedules",
    family="scratch",
    language="rust+ruby",
    files=[
        "engine/Cargo.toml",
        "engine/src/main.rs",
        "engine/src/schedule.rs",
        "web/config.ru",
        "web/config/environment.rb",
        "web/config/routes.rb",
        "web/app/models/loan.rb",
        "web/app/services/loan_engine.rb",
        "web/app/controllers/loans_controller.rb",
    ],
)
def test_loan_schedules(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline", cwd="engine")
    judge.tests("behaviour", minitest("behaviour"), hidden=True)
    judge.tests("web_tests", minitest("web"), hidden=True)
    judge.tests("end_to_end", minitest("e2e"), hidden=True)

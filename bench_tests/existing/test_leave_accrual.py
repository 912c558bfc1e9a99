"""An annual leave service: calendar and accrual rules in Rust, bookings and balances in Rails."""

import pytest

from stagebench import cargo, minitest


@pytest.mark.official
@pytest.mark.case(
    "leave-accrual",
    family="existing",
    language="rust+ruby",
    files=[
        "engine/src/calendar.rs",
        "engine/src/accrual.rs",
        "web/app/models/employee.rb",
        "web/app/models/booking.rb",
        "web/app/controllers/leave_controller.rb",
    ],
    omit=[
        "engine/Cargo.lock",
        "engine/src/main.rs",
        "web/config.ru",
        "web/config/database.yml",
        "web/config/environment.rb",
        "web/app/controllers/admin_controller.rb",
        "web/app/models/application_record.rb",
    ],
)
def test_leave_accrual(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline", cwd="engine")
    judge.tests("engine_tests", cargo("engine"))
    judge.tests("behaviour", cargo("engine"), hidden=True)
    judge.tests("web_tests", minitest("web"), hidden=True)
    judge.tests("end_to_end", minitest("e2e"), hidden=True)

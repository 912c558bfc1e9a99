"""State machines in an insurer's claim handling: holds, reserves and bank notices."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "insurance-claims",
    family="realistic",
    series="hard",
    language="ruby",
    files=[
        "lib/claims/claim.rb",
        "lib/claims/state_machine.rb",
        "lib/claims/deadlines.rb",
        "lib/claims/workflow.rb",
        "lib/claims/payouts.rb",
    ],
)
def test_insurance_claims(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)

from datetime import date

import pytest

from grants import Office, OverBudget


@pytest.fixture
def office():
    office = Office()
    office.open_grant(
        "G1",
        date(2025, 1, 1),
        date(2025, 12, 31),
        award=500_000_00,
        budget={"staff": 100_000_00, "equipment": 20_000_00, "subaward": 90_000_00},
        rates={date(2024, 7, 1): "50", date(2025, 7, 1): "54.5"},
    )
    return office


def test_a_claim_form(office):
    office.cost("P-1", date(2025, 1, 31), "staff", 4_000_00, "G1")
    office.cost("I-1", date(2025, 2, 10), "equipment", 9_000_00, "G1")
    office.cost("I-2", date(2025, 3, 3), "subaward", 30_000_00, "G1", payee="Northfield")
    assert office.claim_form("G1", 1).splitlines() == [
        "G1, claim 1: 2025-01-01 to 2025-03-31",
        "Staff                        4,000.00",
        "Equipment                    9,000.00",
        "Subaward                    30,000.00",
        "Overhead, 50% of 29,000.00  14,500.00",
        "Total                       57,500.00",
        "Northfield was paid 30,000.00, 25,000.00 of it in the base",
    ]


def test_an_order_holds_its_budget(office):
    office.order("O-1", "G1", "equipment", 15_000_00)
    with pytest.raises(OverBudget):
        office.cost("I-1", date(2025, 2, 10), "equipment", 7_000_01, "G1")
    office.invoice("I-2", date(2025, 2, 11), "O-1", 14_000_00, final=True)
    office.cost("I-1", date(2025, 2, 10), "equipment", 7_000_01, "G1")


def test_a_small_credit_from_a_large_partner(office):
    office.cost("I-1", date(2025, 2, 3), "subaward", 60_000_00, "G1", payee="Northfield")
    office.credit("C-1", date(2025, 3, 3), "I-1", 1_000_00)
    assert office.claim("G1").overhead == 12_500_00

import random
from collections import Counter
from datetime import date, timedelta
from fractions import Fraction

import pytest

from grants import NotFound, Office, OverBudget, Refused

CATEGORIES = ["staff", "supplies", "equipment", "tuition", "subaward"]


def on(month, day=15):
    return date(2025, month, day)


def open_grant(office, grant, first=on(1, 1), **changes):
    terms = {
        "award": 10**9,
        "budget": dict.fromkeys(CATEGORIES, 10**8),
        "rates": {on(1, 1): "40", on(3, 1): "50", on(7, 1): "60"},
        "threshold": 1000,
    }
    office.open_grant(grant, first, on(12, 31), **terms | changes)


@pytest.fixture
def office():
    office = Office()
    open_grant(office, "A")
    open_grant(office, "B", rates={on(1, 1): "10", on(7, 1): "20"})
    return office


def overheads(office, grant="A"):
    return [office.draft(grant, period).overhead for period in (1, 2, 3, 4)]


def close(office, grant, periods):
    return [office.claim(grant) for _ in range(periods)]


@pytest.mark.parametrize("closed", [0, 2])
def test_a_credit_is_booked_by_its_own_date_at_the_rate_of_its_cost(office, closed):
    office.cost("I", on(4), "supplies", 1000, "A")
    close(office, "A", closed)
    office.credit("C", on(10), "I")
    assert overheads(office) == [0, 500, 0, -500]
    assert [(line.period, line.incurred) for line in office.statement("A")] == [(2, on(4)), (4, on(4))]
    assert office.standing("A").left == 10**9


def test_a_late_cost_keeps_its_rate(office):
    made = close(office, "A", 2)
    office.cost("I", on(2, 28), "supplies", 1000, "A")
    assert overheads(office) == [0, 0, 400, 0]
    assert [office.draft("A", period) for period in (1, 2)] == made
    assert [(line.period, line.incurred) for line in office.statement("A")] == [(3, on(2, 28))]


def test_a_transfer_takes_each_grants_rate_for_the_date_of_the_cost(office):
    office.cost("I", on(2), "staff", 1000, "A")
    close(office, "B", 3)
    office.transfer("T", on(8), "I", "A", "B")
    assert (overheads(office), overheads(office, "B")) == ([400, 0, -400, 0], [0, 0, 0, 100])
    office.credit("C", date(2026, 2, 1), "I", 500)
    assert (overheads(office), overheads(office, "B")) == ([400, 0, -400, 0], [0, 0, 0, 50])


@pytest.mark.parametrize("closed", [0, 1, 2])
def test_credits_touch_the_base_only_below_the_threshold(office, closed):
    office.cost("I", on(3), "subaward", 3000, "A", "North")
    close(office, "A", min(closed, 1))
    office.credit("C1", on(4), "I", 1500)
    close(office, "A", max(closed - 1, 0))
    office.credit("C2", on(7), "I", 700)
    office.cost("J", on(10), "subaward", 900, "A", "North")
    assert overheads(office) == [500, 0, -100, 120]
    assert [office.draft("A", period).partners for period in (2, 3)] == [(("North", -1500, 0),), (("North", -700, -200),)]


def test_each_partner_has_a_threshold_on_each_grant(office):
    office.cost("I", on(1), "subaward", 3000, {"A": 1, "B": 1}, "North")
    office.cost("J", on(1), "subaward", 800, "A", "South")
    office.cost("K", on(1), "supplies", 5000, "A", "South")
    office.cost("L", on(4), "subaward", 800, "A", "South")
    assert (overheads(office), overheads(office, "B")) == ([2720, 100, 0, 0], [100, 0, 0, 0])


def test_within_a_period_the_order_of_entry_decides(office):
    office.cost("I", on(3), "subaward", 800, "A", "North")
    office.cost("J", on(2), "subaward", 800, "A", "North")
    assert office.standing("A").overhead == 480
    assert office.draft("A", 1).rates == office.claim("A").rates == ((40, 200, 80), (50, 800, 400))
    assert [(line.document, line.balance) for line in office.statement("A")] == [("J", 800), ("I", 1600)]


def test_a_credit_does_not_jump_ahead_of_what_was_entered_before_it(office):
    office.cost("I", on(2), "subaward", 1000, "A", "North")
    office.claim("A")
    office.cost("J", on(4), "subaward", 1000, "A", "North")
    office.credit("C", on(5), "I")
    assert office.claim("A").rates == ()


def test_an_earlier_period_comes_first_though_it_is_entered_later(office):
    office.cost("I", on(8), "subaward", 800, "A", "North")
    office.cost("J", on(2), "subaward", 800, "A", "North")
    assert overheads(office) == [320, 0, 120, 0]


def test_each_rate_is_rounded_once_and_away_from_zero(office):
    for number in range(3):
        office.cost(f"I{number}", on(3), "supplies", 1, "A")
        office.credit(f"C{number}", on(8), f"I{number}")
    assert overheads(office) == [2, 0, -2, 0]


def test_the_award_is_checked_with_the_right_overhead(office):
    open_grant(office, "S", award=1400, budget={"supplies": 1400})
    close(office, "S", 2)
    with pytest.raises(OverBudget):
        office.cost("I", on(2), "supplies", 2002, {"A": 1, "S": 1})
    assert office.statement("A") == []
    office.cost("I", on(2), "supplies", 1000, "A")
    office.transfer("T", on(9), "I", "A", "S")
    assert office.standing("S").left == 0


def test_refusals_change_nothing(office):
    open_grant(office, "Late", first=on(6, 1))
    close(office, "B", 4)
    office.cost("I", on(2), "staff", 1000, "A")
    before = office.statement("A")
    for call, *arguments in [
        (office.cost, "I", on(2), "staff", 5, "A"),
        (office.cost, "J", on(2), "staff", 50, {"A": 1, "B": 1}),
        (office.cost, "J", on(5, 31), "staff", 50, {"A": 1, "Late": 1}),
        (office.cost, "J", date(2026, 1, 1), "staff", 50, "A"),
        (office.credit, "C", on(1), "I"),
        (office.credit, "C", on(3), "I", 1001),
        (office.transfer, "T", on(8), "I", "A", "Late"),
        (office.transfer, "T", on(8), "I", "A", "B"),
        (office.claim, "B"),
    ]:
        with pytest.raises(Refused):
            call(*arguments)
    for call, *arguments in [(office.credit, "C", on(3), "X"), (office.draft, "A", 0), (office.draft, "A", 5)]:
        with pytest.raises(NotFound):
            call(*arguments)
    assert office.statement("A") == before


def test_periods_meet_without_a_gap(office):
    for number, day in enumerate([on(1, 1), on(3, 31), on(4, 1), on(12, 31)]):
        office.cost(f"I{number}", day, "staff", 100, "A")
    assert [line.period for line in office.statement("A")] == [1, 1, 2, 4]


@pytest.mark.parametrize("cents", [0, -5, 1.5])
def test_an_amount_is_a_positive_number_of_cents(office, cents):
    with pytest.raises(ValueError):
        office.cost("I", on(2), "staff", cents, "A")


def test_a_late_salary_is_claimed_and_paid_for(office):
    office.assign("staff 17", "A", on(2, 1), on(2, 14), 50)
    office.claim("A")
    assert office.salary("P", on(2, 28), "staff 17", 4000) == 1000
    assert office.claim("A").total == 1400
    office.receive("A", 300)
    assert office.unpaid("A", on(9, 1)) == [(2, 1100, 3)]


RATES = {
    "A": {on(1, 1): "40", on(2, 20): "52.5", on(5, 1): "40", on(8, 10): "61"},
    "B": {on(1, 1): "10", on(4, 1): "33.3", on(11, 5): "25"},
}


def audited(grant, rows, period):
    """A claim from the rows (period, incurred, category, payee, amount, document), each partner's added up afresh."""
    rows = sorted(rows, key=lambda row: row[0])
    direct, bases, paid, partner_base = Counter(), Counter(), Counter(), Counter()
    for place, (booked, incurred, category, payee, amount, _) in enumerate(rows):
        if booked != period:
            continue
        base = 0 if category in ("equipment", "tuition") else amount
        if category == "subaward":
            before = sum(row[4] for row in rows[:place] if row[2:4] == (category, payee))
            base = min(before + amount, 1000) - min(before, 1000)
            paid[payee] += amount
            partner_base[payee] += base
        direct[category] += amount
        bases[Fraction(RATES[grant][max(day for day in RATES[grant] if day <= incurred)])] += base
    rounded = {rate: int(abs(base) * rate / 100 + Fraction(1, 2)) * (1 if base > 0 else -1) for rate, base in bases.items()}
    return (
        {category: amount for category, amount in direct.items() if amount},
        [(rate, bases[rate], rounded[rate]) for rate in sorted(bases) if bases[rate]],
        [(payee, paid[payee], partner_base[payee]) for payee in sorted(paid) if paid[payee]],
    )


def figures(claim):
    return dict(claim.direct), [(Fraction(rate), *rest) for rate, *rest in claim.rates], list(claim.partners)


def shared(amount, weights):
    exact = {grant: Fraction(amount * weight, sum(weights.values())) for grant, weight in weights.items() if weight}
    shares = {grant: int(share) for grant, share in exact.items()}
    if sum(shares.values()) < amount:
        shares[max(sorted(exact), key=lambda grant: exact[grant] % 1)] += 1
    return {grant: share for grant, share in shares.items() if share}


@pytest.mark.parametrize("seed", range(6))
def test_random_years_agree_with_an_auditor(seed):
    rng = random.Random(seed)
    office, rows, closed, costs = Office(), {"A": [], "B": []}, Counter(), {}
    for grant in "AB":
        open_grant(office, grant, rates=RATES[grant])

    def book(document, original, day, shares):
        incurred, category, payee, borne = costs[original]
        for grant, amount in shares.items():
            period = max((day.month + 2) // 3 if day.year == 2025 else 4, closed[grant] + 1)
            rows[grant].append((period, incurred, category, payee, amount, document))
            borne[grant] += amount

    for step in range(40):
        document, roll = f"D{step}", rng.random()
        live = [name for name, cost in costs.items() if cost[3].total()]
        if roll < 0.12 and closed[grant := rng.choice("AB")] < 3:
            closed[grant] += 1
            assert figures(office.claim(grant)) == audited(grant, rows[grant], closed[grant]), step
        elif roll < 0.55 or not live:
            day, amount = on(1, 1) + timedelta(rng.randrange(min(80 + step * 8, 365))), rng.randint(1, 900)
            category, payee = rng.choice(CATEGORIES + ["subaward"] * 7), rng.choice(["North", "North", "South"])
            weights = rng.choice([{"A": 1}, {"B": 1}, {"A": 2, "B": 1}])
            office.cost(document, day, category, amount, weights, payee)
            costs[document] = day, category, payee, Counter()
            book(document, document, day, shared(amount, weights))
        else:
            original = rng.choice(live)
            day, borne = costs[original][0] + timedelta(rng.choice([0, 20, 100, 250])), costs[original][3]
            if roll < 0.8:
                amount = rng.choice([None, rng.randint(1, borne.total())])
                office.credit(document, day, original, amount)
                book(document, original, day, {g: -n for g, n in shared(amount or borne.total(), borne).items()})
            else:
                source = rng.choice(sorted(+borne))
                target = "AB".replace(source, "")
                office.transfer(document, day, original, source, target)
                book(document, original, day, {source: -borne[source], target: borne[source]})
        if step % 8 == 7:
            for grant in "AB":
                wanted = [audited(grant, rows[grant], period) for period in (1, 2, 3, 4)]
                assert [figures(office.draft(grant, period)) for period in (1, 2, 3, 4)] == wanted, step
                assert office.standing(grant).overhead == sum(line[2] for claim in wanted for line in claim[1]), step

    for grant in "AB":
        listed = [(row[0], row[5], row[1], row[2], row[4]) for row in sorted(rows[grant], key=lambda row: row[:2])]
        assert [line[:5] for line in office.statement(grant)] == listed

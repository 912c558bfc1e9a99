"""What the finance office's screens call."""

from collections.abc import Mapping
from datetime import date

from . import money, statements
from .budgets import Budgets, Standing
from .claims import Claim, Claims
from .documents import Documents
from .ledger import Ledger
from .models import Category, Cost
from .payroll import Assignment, Payroll
from .periods import Term
from .purchases import PurchaseOrder, Purchases
from .rates import Rates
from .receipts import Debt, Receipts
from .registry import Registry


class Office:
    def __init__(self):
        self._grants = Registry()
        self._ledger = Ledger()
        self._purchases = Purchases()
        self._claims = Claims()
        self._payroll = Payroll()
        self._receipts = Receipts()
        self._budgets = Budgets(self._ledger, self._purchases, self._claims)
        self._documents = Documents(self._grants, self._ledger, self._budgets)

    def open_grant(
        self,
        grant: str,
        first: date,
        last: date,
        *,
        award: int,
        budget: Mapping[str, int],
        rates: Mapping[date, str],
        months: int = 3,
        threshold: int = 25_000_00,
    ) -> None:
        self._grants.add(grant, Term(first, last, months), Rates(rates, first), award, budget, threshold)

    def cost(self, document: str, day: date, category: str, amount: int, grants: str | Mapping[str, int], payee=""):
        """`grants` is one grant, or several with their weights."""
        money.require_positive(amount)
        weights = {grants: 1} if isinstance(grants, str) else grants
        self._documents.cost(Cost(document, day, Category(category), payee), amount, weights)

    def assign(self, person: str, grant: str, first: date, last: date, percent: int) -> None:
        self._payroll.assign(person, Assignment(self._grants[grant].id, first, last, percent))

    def salary(self, document: str, payday: date, person: str, amount: int) -> int:
        """Charge grants their part of the salary for the month of `payday`, and return that part."""
        money.require_positive(amount)
        charged, weights = self._payroll.charge(person, payday.year, payday.month, amount)
        if charged:
            self.cost(document, payday, Category.STAFF, charged, weights, person)
        return charged

    def credit(self, document: str, day: date, cost: str, amount: int | None = None) -> None:
        """With no amount, all that is left of the cost."""
        if amount is not None:
            money.require_positive(amount)
        self._documents.credit(document, day, cost, amount)

    def transfer(self, document: str, day: date, cost: str, source: str, target: str) -> None:
        self._documents.transfer(document, day, cost, self._grants[source], self._grants[target])

    def order(self, number: str, grant: str, category: str, amount: int) -> None:
        money.require_positive(amount)
        self._purchases.require_new(number)
        self._budgets.check(self._grants[grant], Category(category), ordered=amount)
        self._purchases.add(PurchaseOrder(number, grant, Category(category), amount))

    def invoice(self, document: str, day: date, order: str, amount: int, payee: str = "", final: bool = False) -> None:
        """A cost that has been ordered. A later credit does not open the order again."""
        money.require_positive(amount)
        ordered = self._purchases.get_open(order)
        released = ordered.released_by(amount, final)
        self._documents.cost(Cost(document, day, ordered.category, payee), amount, {ordered.grant: 1}, released)
        ordered.outstanding -= released

    def cancel_order(self, order: str) -> None:
        self._purchases.get_open(order).outstanding = 0

    def move_budget(self, grant: str, source: str, target: str, amount: int) -> None:
        money.require_positive(amount)
        self._budgets.move(self._grants[grant], Category(source), Category(target), amount)

    def standing(self, grant: str) -> Standing:
        return self._budgets.standing(self._grants[grant])

    def statement(self, grant: str) -> list[statements.StatementLine]:
        return statements.statement(self._ledger.postings(self._grants[grant]))

    def draft(self, grant: str, period: int) -> Claim:
        """For a closed period, the claim that was made."""
        found = self._grants[grant]
        postings = self._ledger.postings(found)
        return self._claims.outlook(found, postings)[found.term.period(period).number - 1]

    def claim(self, grant: str) -> Claim:
        """Claim the first open period."""
        found = self._grants[grant]
        return self._claims.make(found, self._ledger.postings(found))

    def claim_form(self, grant: str, period: int) -> str:
        return statements.claim_form(self.draft(grant, period))

    def receive(self, grant: str, amount: int) -> None:
        money.require_positive(amount)
        self._receipts.add(self._grants[grant].id, amount)

    def unpaid(self, grant: str, today: date) -> list[Debt]:
        return self._receipts.unpaid(grant, self._claims.made(self._grants[grant]), today)

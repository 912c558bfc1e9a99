import random
from hashlib import sha256

import pytest

from flags import Decision, Edge, Store, Unreachable, User

KIM, LEE = User("kim", {"country": "NZ"}), User("lee", {"country": "FR"})


class FlakyStore(Store):
    answers_left = 10**9

    def changes(self, environment, after):
        self.answers_left -= 1
        if self.answers_left < 0:
            raise Unreachable
        return super().changes(environment, after)


class Site:
    def __init__(self, capacity=1000, **options):
        self.now = 0
        self.store = FlakyStore(**options)
        self.edge = Edge(self.store, "live", clock=lambda: self.now, capacity=capacity)
        self.edge.sync()

    def flag(self, key, **document):
        self.store.put_flag("live", key, document)
        self.edge.sync()

    def segment(self, key, **document):
        self.store.put_segment("live", key, document)
        self.edge.sync()

    def elsewhere(self, edits=1):
        for _ in range(edits):
            self.store.put_flag("staging", "checkout", {"default": "draft"})

    def value(self, key, user=KIM):
        return self.edge.decide(key, user).value

    def is_hit(self, key, user=KIM):
        before = self.edge.stats().hits
        self.edge.decide(key, user)
        return self.edge.stats().hits > before


@pytest.fixture
def site():
    return Site()


def test_other_environments_do_not_empty_the_cache():
    site = Site(retention=4, page_size=2)
    site.flag("checkout", default=True)
    site.value("checkout")
    for _ in range(3):
        for number in range(3):
            site.elsewhere(edits=9)
            site.store.put_flag("live", "banner", {"default": number})
        site.edge.sync()
        assert site.is_hit("checkout")
        assert site.value("banner") == 2
    assert site.edge.stats().snapshots == 1


@pytest.mark.parametrize("busy", [0, 2])
@pytest.mark.parametrize(("behind", "snapshots"), [(3, 1), (4, 2)])
def test_a_snapshot_is_loaded_just_when_the_log_is_too_short(behind, snapshots, busy):
    site = Site(retention=3, page_size=2)
    site.flag("checkout", default=True)
    site.value("checkout")
    site.elsewhere(busy)
    site.store.delete_flag("live", "checkout")
    for number in range(behind - 1):
        site.elsewhere(busy)
        site.store.put_flag("live", "banner", {"default": number})
    site.edge.sync()
    assert (site.value("checkout"), site.value("banner")) == (None, behind - 2)
    site.edge.sync()
    assert site.edge.stats().snapshots == snapshots


def test_a_failed_sync_changes_nothing_and_loses_nothing():
    site = Site(page_size=1)
    site.flag("checkout", default="old")
    site.value("checkout")
    site.store.put_flag("live", "checkout", {"default": "new"})
    site.store.put_flag("live", "banner", {})
    site.store.answers_left = 1
    with pytest.raises(Unreachable):
        site.edge.sync()
    assert site.value("checkout") == site.value("checkout", LEE) == "old"
    site.store.answers_left = 10
    site.edge.sync()
    assert site.value("checkout") == "new"


def test_decisions_from_before_the_first_sync_do_not_stay():
    store = Store()
    store.put_flag("live", "checkout", {"default": True})
    edge = Edge(store, "live")
    assert edge.decide("checkout", KIM) == Decision(None, "unknown")
    edge.sync()
    assert edge.decide("checkout", KIM) == Decision(True, "default")


def test_cosmetic_edits_discard_nothing(site):
    site.segment("beta", included=["kim"])
    site.flag("checkout", rules=[{"segments": ["beta"]}])
    site.value("checkout")
    site.elsewhere()
    site.segment("beta", included=["kim"], owner="growth", tags=["q3"])
    site.flag("checkout", rules=[{"segments": ["beta"]}], description="One page")
    assert site.is_hit("checkout")


def test_an_edit_from_true_to_one_is_an_edit(site):
    site.flag("limit", default=True)
    site.value("limit")
    site.flag("limit", default=1, owner="billing")
    assert type(site.value("limit")) is int


def test_a_flag_that_was_asked_for_before_it_existed(site):
    site.flag("wallet", requires={"checkout": True}, default=True)
    assert (site.value("checkout"), site.value("wallet")) == (None, False)
    site.flag("checkout", default=True)
    assert (site.value("checkout"), site.value("wallet")) == (True, True)


def test_a_segment_that_is_deleted_and_made_again(site):
    site.segment("beta", included=["kim"])
    site.flag("checkout", rules=[{"segments": ["beta"]}])
    assert site.value("checkout") is True
    site.store.delete_segment("live", "beta")
    site.edge.sync()
    assert site.value("checkout") is False
    site.segment("beta", included=["kim"])
    assert site.value("checkout") is True


def test_the_audit_trail_reads_as_before(site):
    site.flag("checkout")
    site.flag("checkout", on=False, owner="growth")
    site.store.delete_flag("live", "checkout", "ops")
    assert site.store.audit_trail("live") == [
        "#1 someone created flag checkout",
        "#2 someone changed on, owner of flag checkout",
        "#3 ops deleted flag checkout",
    ]


@pytest.mark.parametrize("window", [{"starts": 50}, {"ends": 50}], ids=["starts", "ends"])
@pytest.mark.parametrize("first", ["sale", "banner", "popup"])
def test_a_schedule_reaches_the_flags_above_it_whichever_was_asked_first(site, window, first):
    site.segment("shoppers", rules=[window])
    site.flag("sale", rules=[{"segments": ["shoppers"]}])
    site.flag("banner", requires={"sale": True}, default=True)
    site.flag("popup", requires={"banner": True}, default=True)
    site.value(first)
    assert site.value("popup") is ("ends" in window)
    site.now = 49.5
    assert site.is_hit("popup")
    site.now = 50
    assert site.value("popup") is ("starts" in window)
    site.now = 5000
    assert site.is_hit("popup")


@pytest.mark.parametrize("capacity", [1, 2, 3, 4, 6])
def test_an_edit_reaches_a_busy_flag_after_what_it_read_has_been_evicted(capacity):
    site = Site(capacity)
    site.segment("beta", included=["kim"])
    site.segment("testers", rules=[{"segments": ["beta"]}])
    site.flag("payments", rules=[{"segments": ["testers"]}])
    site.flag("checkout", requires={"payments": True}, default=True)
    site.flag("banner")
    for number in range(8):
        site.value("banner", User(f"visitor {number}"))
        assert site.value("checkout") is True
        assert site.edge.stats().cached <= capacity
    site.segment("beta")
    assert site.value("checkout") is False


def test_a_busy_decision_outlasts_what_it_read():
    site = Site(capacity=4)
    site.segment("beta", included=["kim"])
    site.flag("checkout", rules=[{"segments": ["beta"]}])
    site.flag("banner")
    site.value("checkout")
    for number in range(8):
        site.value("banner", User(f"visitor {number}"))
        assert site.is_hit("checkout")


def test_the_least_recently_used_result_goes():
    site = Site(capacity=3)
    for key in "abcd":
        site.flag(key)
    assert [site.is_hit(key) for key in "abcadacb"] == [False, False, False, True, False, True, True, False]
    assert site.edge.stats().cached == 3
    site.flag("d", default=True)
    site.flag("a", default=True)
    assert [site.is_hit(key) for key in "bca"] == [True, True, False]


def test_a_decision_that_is_worked_out_again_has_just_been_used():
    site = Site(capacity=2)
    site.flag("a", rules=[{"ends": 50}])
    site.value("a")
    site.value("b")
    site.now = 50
    assert [site.is_hit(key) for key in "acab"] == [False, False, True, False]


@pytest.mark.parametrize("evicted", [False, True])
def test_a_reference_that_has_been_removed_no_longer_counts(evicted):
    site = Site(capacity=4)
    site.segment("beta", included=["kim"])
    site.flag("checkout", rules=[{"segments": ["beta"]}])
    site.value("checkout")
    for number in range(4 * evicted):
        site.value(f"other {number}")
    site.flag("checkout", default=True)
    site.value("checkout")
    site.segment("beta")
    assert site.is_hit("checkout")


def test_a_reference_from_before_a_snapshot_no_longer_counts():
    site = Site(retention=1)
    site.flag("checkout", rules=[{"segments": ["beta"]}])
    site.value("checkout")
    site.store.put_flag("live", "checkout", {"default": True})
    site.flag("banner")
    assert site.value("checkout") is True
    site.segment("beta")
    assert site.is_hit("checkout")


NAMES = "abcde"
USERS = [KIM, LEE, User("kim", {"country": "FR"})]


def random_document(rng, kind, key, now):
    """It refers only to later letters, so there are no cycles. A flag may use any segment."""
    later = NAMES[NAMES.index(key) + 1 :]
    segments = NAMES if kind == "flag" else later
    rules = []
    for _ in range(rng.randint(0, 2)):
        rule = {"serve": rng.choice([True, True, "blue", {"split": [[True, 50], ["red", 50]]}])} if kind == "flag" else {}
        for field, chance in [("segments", 0.6), ("not_segments", 0.3)]:
            if segments and rng.random() < chance:
                rule[field] = rng.sample(segments, min(len(segments), rng.choice([1, 1, 2])))
        if rng.random() < 0.3:
            rule["when"] = [["country", "is", rng.choice(["NZ", "FR"])]]
        if rng.random() < 0.3:
            rule["starts"] = now + rng.randint(0, 4)
        if rng.random() < 0.4:
            rule["ends"] = rule.get("starts", now) + rng.randint(1, 5)
        rules.append(rule)
    if kind == "segment":
        return {"rules": rules, **{field: ["kim"] * (rng.random() < 0.25) for field in ("included", "excluded")}}
    requires = {rng.choice(later): rng.random() < 0.8} if later and rng.random() < 0.6 else {}
    default = rng.choice([True, False, {"split": [[True, 50], ["red", 50]]}])
    return {"rules": rules, "requires": requires, "on": rng.random() < 0.9, "off": "shut", "default": default}


class Uncached:
    def __init__(self, documents, user, now):
        self.documents, self.user, self.now = documents, user, now

    def matches(self, rule):
        return (
            rule.get("starts", 0) <= self.now < rule.get("ends", 10**9)
            and all(self.user.attributes["country"] == country for _, _, country in rule.get("when", []))
            and all(map(self.member, rule.get("segments", [])))
            and not any(map(self.member, rule.get("not_segments", [])))
        )

    def member(self, key):
        segment = self.documents.get(("segment", key))
        if segment is None or self.user.key in segment["excluded"]:
            return False
        return self.user.key in segment["included"] or any(map(self.matches, segment["rules"]))

    def served(self, key, serve):
        place = int(sha256(f"{key}/{self.user.key}".encode()).hexdigest()[:16], 16) % 100
        return serve["split"][place >= 50][0] if isinstance(serve, dict) else serve

    def decide(self, key):
        flag = self.documents.get(("flag", key))
        if flag is None:
            return Decision(None, "unknown")
        if not flag["on"]:
            return Decision("shut", "off")
        for other, wanted in flag["requires"].items():
            if self.decide(other).value is not wanted:
                return Decision("shut", f"requires {other}")
        for number, rule in enumerate(flag["rules"]):
            if self.matches(rule):
                return Decision(self.served(key, rule["serve"]), f"rule {number + 1}")
        return Decision(self.served(key, flag["default"]), "default")


def reach(documents, name):
    document = documents.get(name, {})
    others = [("flag", key) for key in document.get("requires", {})]
    for rule in document.get("rules", []):
        others += [("segment", key) for key in rule.get("segments", []) + rule.get("not_segments", [])]
    return {name}.union(*(reach(documents, other) for other in others))


@pytest.mark.parametrize("capacity", [2, 5, 12, 1000])
@pytest.mark.parametrize("seed", range(2))
def test_random_days_agree_with_an_edge_that_has_no_cache(seed, capacity):
    rng = random.Random(seed * 10_000 + capacity)
    site, documents = Site(capacity, retention=4, page_size=2), {}
    kept, snapshots = set(), 1
    for step in range(500):
        roll = rng.random()
        if roll < 0.15 or step < 8:
            edits = rng.choice([1] * 8 + [2, 3, 4, 5])
            for _ in range(edits):
                site.elsewhere(rng.choice([0, 0, 2]))
                name = kind, key = rng.choice(["flag", "segment"]), rng.choice(NAMES)
                action = rng.choice(["write"] * 5 + ["describe", "delete"]) if name in documents else "write"
                if action == "delete":
                    del documents[name]
                    getattr(site.store, f"delete_{kind}")("live", key)
                else:
                    if action == "write":
                        documents[name] = random_document(rng, kind, key, site.now)
                    getattr(site.store, f"put_{kind}")("live", key, documents[name] | {"description": str(step)})
                if action != "describe":
                    kept = {(flag, user) for flag, user in kept if name not in reach(documents, ("flag", flag))}
            site.edge.sync()
            if edits > 4:
                kept, snapshots = set(), snapshots + 1
        elif roll < 0.23:
            site.now += 1
            due = {n for n, d in documents.items() for r in d["rules"] if site.now in (r.get("starts"), r.get("ends"))}
            kept = {(flag, user) for flag, user in kept if not due & reach(documents, ("flag", flag))}
        else:
            key, number = rng.choice("aaabbcde"), rng.choice([0, 0, 0, 1, 2])
            model, hits = Uncached(documents, USERS[number], site.now), site.edge.stats().hits
            assert site.edge.decide(key, USERS[number]) == model.decide(key), step
            if capacity == 1000 and (key, number) in kept:
                assert site.edge.stats().hits == hits + 1, step
            kept.add((key, number))
            if roll > 0.96:
                assert site.edge.segments_of(USERS[number]) == list(filter(model.member, NAMES)), step
        stats = site.edge.stats()
        assert stats.cached <= capacity and stats.snapshots == snapshots, step

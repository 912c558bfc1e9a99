import pytest

from flags import Decision, Edge, InvalidDefinition, Store, User

KIM = User("kim", {"country": "NZ", "app": "4.10"})


@pytest.fixture
def store():
    store = Store()
    store.put_segment("production", "beta", {"rules": [{"when": [["app", "version at least", "4.9"]]}]})
    store.put_flag("production", "checkout", {"rules": [{"segments": ["beta"], "ends": 100}]})
    return store


def test_an_edit_arrives_with_the_next_sync(store):
    edge = Edge(store, "production", clock=lambda: 0)
    edge.sync()
    store.put_segment("production", "beta", {"excluded": ["kim"]})
    assert edge.decide("checkout", KIM) == Decision(True, "rule 1")
    edge.sync()
    assert edge.decide("checkout", KIM) == Decision(False, "default")


def test_a_rule_ends(store):
    edge = Edge(store, "production", clock=iter([98, 99, 100]).__next__)
    edge.sync()
    assert [edge.value("checkout", KIM) for _ in range(3)] == [True, True, False]
    assert edge.stats().hits == 1


def test_a_cycle_is_refused(store):
    store.put_flag("production", "wallet", {"requires": {"checkout": True}})
    with pytest.raises(InvalidDefinition):
        store.put_flag("production", "checkout", {"requires": {"wallet": True}})


def test_a_release_keeps_other_decisions(store):
    edge = Edge(store, "production", clock=lambda: 0)
    edge.sync()
    edge.decide("checkout", KIM)
    store.put_flag("staging", "banner", {"default": "Hello"})
    store.promote("staging", "production", "banner")
    edge.sync()
    edge.decide("checkout", KIM)
    assert edge.stats().hits == 1

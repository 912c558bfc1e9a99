import pytest

from settings import ConfigError, load


@pytest.fixture
def defaults():
    return {
        "debug": False,
        "http": {"retries": 3, "origins": ["localhost"]},
        "db": {"host": "localhost", "pool": {"min_size": 1, "max_size": 5}},
    }


def test_stronger_layers_win(defaults):
    settings = load(defaults, "http.retries = 4\ndb.host = 'db1'", {"APP_HTTP__RETRIES": "5"})
    assert (settings["http"]["retries"], settings["db"]["host"]) == (5, "db1")


def test_an_unknown_key_is_refused(defaults):
    with pytest.raises(ConfigError):
        load(defaults, "verbose = true")


def test_zero_is_a_value(defaults):
    assert load(defaults, "[http]\nretries = 0")["http"]["retries"] == 0


def test_false_in_the_environment(defaults):
    assert load(defaults, "debug = true", {"APP_DEBUG": "false"})["debug"] is False

"""A bug report is the same each time that its case is made."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from stagebench.generating.tasks import steady


def message(address, microsecond):
    now = datetime.now(UTC).replace(microsecond=microsecond)
    return f"<Mock id='{address}'> <Thread(a, started daemon {address})> <A at {address:#x}> <A...{address:x}> {now!r}"


@given(st.integers(2**46, 2**47), st.integers(1, 999_999))
def test_addresses_ids_and_the_clock_are_left_out(address, microsecond):
    assert steady(message(address, microsecond)) == steady(message(2**46, 1))


def test_a_tests_own_values_stay():
    text = "assert datetime.datetime(2013, 11, 10, 1, 23, 45, 123456) == <User id='42'> + 140014609807888"
    assert steady(text) == text

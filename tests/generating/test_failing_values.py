import pytest

from stagebench.generating.repair import failing_values
from stagebench.mining.test_code import code_in

RUST = """// é
#[test]
fn orders() {
    let low = v("0.1");
    assert!(low < v("1.0"));
    assert!(v("1+23") < v("1+42"));
    assert_eq!(size("later"), 5);
}
""".encode()


@pytest.mark.parametrize(
    ("why", "values"),
    [
        ("panicked at tests/a.rs:6:5: no", '"0.1" "1+23" "1+42"'),
        ('assertion failed: v("1+23") < v("1+42")', '"0.1" "1+23" "1+42"'),
        ("it has 5 letters", '"0.1" "later" 5'),
        ("it has 55 letters", '"0.1" "1.0" "1+23" "1+42" "later" 5'),
        ("panicked at src/data.rs:6:5: no", '"0.1" "1.0" "1+23" "1+42" "later" 5'),
    ],
)
def test_only_the_set_up_and_the_failed_check_count_if_the_message_tells_which(why, values):
    (code,) = code_in("tests/a.rs", RUST)
    assert failing_values(code, why) == set(values.split())

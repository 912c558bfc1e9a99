use version_ranges::{pick, Range};

fn picked<'a>(range: &str, tags: &[&'a str]) -> Option<&'a str> {
    pick(&Range::parse(range).unwrap(), tags)
}

#[test]
fn picks_the_highest_release_in_range() {
    let tags = ["1.9.0", "1.10.0", "1.11.0-rc.1", "2.0.0", "latest"];
    assert_eq!(picked(">=1.0.0, <2.0.0", &tags), Some("1.10.0"));
}

#[test]
fn staging_gets_the_latest_candidate() {
    assert_eq!(picked(">=2.4.0-rc.1", &["2.4.0-rc.9", "2.4.0-rc.10"]), Some("2.4.0-rc.10"));
}

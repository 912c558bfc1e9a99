use std::cmp::Ordering;
use version_ranges::{pick, Range, Version};

fn version(text: &str) -> Version {
    Version::parse(text).unwrap()
}

fn picked<'a>(range: &str, tags: &[&'a str]) -> Option<&'a str> {
    pick(&Range::parse(range).unwrap(), tags)
}

fn admits(range: &str, text: &str) -> bool {
    Range::parse(range).unwrap().admits(&version(text))
}

fn assert_ascending(texts: &[&str]) {
    for (i, a) in texts.iter().enumerate() {
        for (j, b) in texts.iter().enumerate() {
            assert_eq!(version(a).cmp(&version(b)), i.cmp(&j), "{a} against {b}");
            assert_eq!(version(a).partial_cmp(&version(b)), Some(i.cmp(&j)), "{a} against {b}");
        }
    }
}

#[test]
fn numeric_identifiers_compare_as_numbers_in_any_position() {
    assert_ascending(&["1.0.0-2.x.9", "1.0.0-2.x.11", "1.0.0-10.x.1", "1.0.0-10.x.100"]);
}

#[test]
fn build_timestamps_compare_as_numbers() {
    assert_ascending(&["1.0.0-dev.9", "1.0.0-dev.20250301", "1.0.0-dev.20250228235959"]);
}

#[test]
fn numbers_are_lower_than_other_identifiers() {
    assert_ascending(&["1.0.0-rc.9", "1.0.0-rc.500", "1.0.0-rc.-1", "1.0.0-rc.1a", "1.0.0-rc.a"]);
}

#[test]
fn other_identifiers_compare_as_ascii_text() {
    assert_ascending(&["1.0.0-RC", "1.0.0-alpha", "1.0.0-beta", "1.0.0-rc10", "1.0.0-rc9"]);
}

#[test]
fn length_counts_only_when_one_list_runs_out() {
    assert_ascending(&["1.0.0-a", "1.0.0-a.0", "1.0.0-a.0.7", "1.0.0-a.1", "1.0.0-a-b", "1.0.0-b"]);
}

#[test]
fn a_pre_release_lies_between_its_release_and_the_one_before() {
    assert_ascending(&["1.9.0", "1.10.0-0", "1.10.0-rc.12", "1.10.0", "1.10.1-alpha"]);
}

#[test]
fn build_never_counts_and_the_first_listed_wins() {
    assert_eq!(version("1.0.0-rc.1+b-2").cmp(&version("1.0.0-rc.1+10")), Ordering::Equal);
    assert_eq!(version("1.0.0+a"), version("1.0.0"));
    assert_eq!(picked("=1.0.0", &["1.0.0+b", "1.0.0+c", "1.0.0+a"]), Some("1.0.0+b"));
}

#[test]
fn bounds_use_the_same_order() {
    let tags = ["2.4.0-rc.2", "2.4.0-rc.9", "2.4.0-rc.10", "2.4.0-rc.11"];
    assert_eq!(picked(">2.4.0-rc.2, <2.4.0-rc.11", &tags), Some("2.4.0-rc.10"));
    assert_eq!(picked("<=2.4.0-rc.9", &tags), Some("2.4.0-rc.9"));
}

#[test]
fn the_canary_skips_pre_releases_of_other_versions() {
    let range = ">=3.1.0-beta.2, <4.0.0";
    let tags = ["3.1.0-beta.3", "3.1.1-rc.1", "3.2.0-alpha.1"];
    assert_eq!(picked(range, &tags), Some("3.1.0-beta.3"));
    assert_eq!(picked(range, &["3.1.0-beta.3", "3.2.0", "3.3.0-rc.1"]), Some("3.2.0"));
}

#[test]
fn one_bound_must_be_both_a_pre_release_and_of_the_same_version() {
    assert!(!admits(">=3.1.0-beta.2, <4.0.0", "4.0.0-rc.1"));
    assert!(!admits("<4.0.0", "4.0.0-rc.1"));
}

#[test]
fn any_bound_can_let_pre_releases_in() {
    let range = ">=1.0.0-rc.1, <2.0.0-rc.3";
    assert!(admits(range, "1.0.0-rc.2"));
    assert!(admits(range, "2.0.0-beta"));
    assert!(!admits(range, "1.5.0-rc.2"));
    assert!(!admits(range, "2.0.0-rc.3"));
}

#[test]
fn malformed_input_is_still_refused() {
    for text in ["1.0", "1.0.0.0", "01.0.0", "1.0.0-", "1.0.0-rc..1", "1.0.0-rc.01", "1.0.0-r_c"] {
        assert!(Version::parse(text).is_none(), "{text}");
    }
    for text in ["", "1.0.0", ">=1.0.0,"] {
        assert!(Range::parse(text).is_none(), "{text}");
    }
}

/// A seeded source of numbers, so that every run tries the same inputs.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

const CORES: [&str; 5] = ["0.9.10", "0.10.2", "0.10.11", "2.0.0", "10.0.0"];
const IDENTIFIERS: [&str; 10] = ["0", "2", "10", "4294967296", "-", "0a", "Z", "a", "a10", "a9"];

/// Places in the two ascending lists above. The flag is set for a release, which makes it sort last.
type Key = (usize, bool, Vec<usize>);

fn draw(dice: &mut Dice) -> (Key, String) {
    let core = dice.below(CORES.len());
    let pre: Vec<usize> = (0..dice.below(4)).map(|_| dice.below(IDENTIFIERS.len())).collect();
    let mut text = CORES[core].to_string();
    for (place, &id) in pre.iter().enumerate() {
        text += if place == 0 { "-" } else { "." };
        text += IDENTIFIERS[id];
    }
    text += dice.pick(&["", "", "+7", "+b-1"]);
    ((core, pre.is_empty(), pre), text)
}

#[test]
fn random_ranges_agree_with_the_readme() {
    let mut dice = Dice(2);
    for _ in 0..1500 {
        let tags: Vec<(Key, String)> = (0..8).map(|_| draw(&mut dice)).collect();
        let bounds: Vec<(&str, &(Key, String))> = (0..1 + dice.below(3))
            .map(|_| (dice.pick(&[">=", ">", "<=", "<", "="]), &tags[dice.below(8)]))
            .collect();
        let written: Vec<String> = bounds.iter().map(|(op, v)| format!("{op}{}", v.1)).collect();
        let range = written.join(", ");
        let mut best: Option<&(Key, String)> = None;
        for tag in &tags {
            let (key, text) = tag;
            assert_eq!(version(text).cmp(&version(&tags[0].1)), key.cmp(&tags[0].0), "{text}");
            let holds = bounds.iter().all(|(op, limit)| match key.cmp(&limit.0) {
                Ordering::Less => op.contains('<'),
                Ordering::Equal => op.contains('='),
                Ordering::Greater => op.contains('>'),
            });
            let invited =
                key.1 || bounds.iter().any(|(_, (limit, _))| limit.0 == key.0 && !limit.1);
            assert_eq!(admits(&range, text), holds && invited, "{text} in {range}");
            if holds && invited && best.map_or(true, |best| *key > best.0) {
                best = Some(tag);
            }
        }
        let texts: Vec<&str> = tags.iter().map(|tag| tag.1.as_str()).collect();
        assert_eq!(picked(&range, &texts), best.map(|tag| tag.1.as_str()), "{range} of {texts:?}");
    }
}

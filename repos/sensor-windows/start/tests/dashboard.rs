use sensor_windows::{Series, Stats};

fn probe(capacity: usize, values: &[i32]) -> Series {
    let mut series = Series::new(capacity);
    for (at, &value) in (100..).step_by(10).zip(values) {
        assert!(series.record(at, value));
    }
    series
}

#[test]
fn summarises_a_window() {
    let stats = Stats { count: 3, min: 380, max: 420, mean: 403, latest: 380, change: -30 };
    assert_eq!(probe(8, &[900, 410, 420, 380]).window(130, 25), Some(stats));
}

#[test]
fn refuses_a_repeated_reading() {
    assert!(!probe(8, &[400, 410]).record(110, 410));
}

#[test]
fn a_warming_room_shows_as_warming() {
    let stats = probe(4, &[400, 410, 420, 430, 440, 450]).window(150, 60).unwrap();
    assert_eq!((stats.latest, stats.change), (450, 30));
}

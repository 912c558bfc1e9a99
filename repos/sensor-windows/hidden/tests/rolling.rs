use sensor_windows::{Series, Stats};

fn probe(capacity: usize, readings: &[(u64, i32)]) -> Series {
    let mut series = Series::new(capacity);
    for &(at, value) in readings {
        assert!(series.record(at, value), "reading at {at}");
    }
    series
}

fn count(series: &Series, now: u64, span: u64) -> usize {
    series.window(now, span).map_or(0, |stats| stats.count)
}

#[test]
fn the_newest_readings_are_kept_in_order_lap_after_lap() {
    for capacity in 1..=5 {
        let mut series = Series::new(capacity);
        for n in 1..=17_i64 {
            assert!(series.record(1000 + n as u64, n as i32 * 10));
            let kept = n.min(capacity as i64);
            let stats = series.window(1100, 500).unwrap();
            assert_eq!(
                (stats.count as i64, stats.latest, stats.change),
                (kept, n * 10, (kept - 1) * 10)
            );
        }
    }
}

#[test]
fn late_and_repeated_readings_are_refused_lap_after_lap() {
    for capacity in 1..=4 {
        let mut series = Series::new(capacity);
        for at in (10..150).step_by(10) {
            assert!(series.record(at, 400));
            assert!(!series.record(at, 999), "repeat of {at}");
            assert!(!series.record(at - 5, 999), "before {at}");
        }
    }
}

#[test]
fn a_refused_reading_changes_nothing() {
    let mut series = probe(3, &[(10, 1), (20, 2), (30, 3), (40, 4)]);
    let before = series.window(45, 40);
    assert!(!series.record(35, 900));
    assert_eq!(series.window(45, 40), before);
}

#[test]
fn a_minute_holds_six_ten_second_readings() {
    let readings: Vec<_> = (0..=12).map(|n| (n * 10, 400)).collect();
    assert_eq!(count(&probe(32, &readings), 120, 60), 6);
}

#[test]
fn a_spike_leaves_when_it_is_as_old_as_the_span() {
    let series = probe(8, &[(100, 900), (130, 400)]);
    assert_eq!(series.window(159, 60).unwrap().max, 900);
    assert_eq!(series.window(160, 60).unwrap().max, 400);
}

#[test]
fn the_reading_at_switch_on_counts_for_a_whole_span() {
    let series = probe(8, &[(0, 500)]);
    assert_eq!([0, 30, 59, 60, 61].map(|now| count(&series, now, 60)), [1, 1, 1, 0, 0]);
}

#[test]
fn readings_after_now_are_left_out() {
    let series = probe(4, &[(10, 1), (20, 2), (30, 4), (40, 8), (50, 16), (60, 32)]);
    let stats = Stats { count: 2, min: 8, max: 16, mean: 12, latest: 16, change: 8 };
    assert_eq!(series.window(50, 20), Some(stats));
}

#[test]
fn empty_windows_have_no_statistics() {
    assert_eq!(Series::new(4).window(0, 60), None);
    let series = probe(4, &[(0, 1), (10, 2)]);
    assert_eq!(series.window(500, 60), None);
    assert_eq!(series.window(10, 0), None);
    assert_eq!(series.window(0, 0), None);
}

#[test]
fn a_span_longer_than_the_uptime_holds_everything() {
    assert_eq!(count(&probe(4, &[(0, 1), (10, 2), (20, 3)]), 20, 86_400), 3);
}

#[test]
fn a_freezer_mean_is_rounded_down() {
    let series = probe(2, &[(5, 0), (15, -1800), (25, -1801)]);
    let stats = Stats { count: 2, min: -1801, max: -1800, mean: -1801, latest: -1801, change: -1 };
    assert_eq!(series.window(25, 60), Some(stats));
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

#[test]
fn random_probes_agree_with_a_plain_list() {
    let mut dice = Dice(1);
    for _ in 0..200 {
        let capacity = 1 + dice.below(7);
        let mut series = Series::new(capacity);
        let mut accepted: Vec<(u64, i64)> = Vec::new();
        for step in 0..40 {
            let at = (step + dice.below(5)).saturating_sub(2) as u64;
            let ordinary = dice.below(4000) as i32 - 2000;
            let value = dice.pick(&[ordinary, ordinary, ordinary, i32::MIN, i32::MAX]);
            let later = accepted.iter().all(|reading| reading.0 < at);
            assert_eq!(series.record(at, value), later, "{at} after {accepted:?}");
            if later {
                accepted.push((at, value.into()));
            }
            let (now, span) = (dice.below(step + 6) as u64, dice.below(12) as u64);
            let values: Vec<i64> = accepted[accepted.len().saturating_sub(capacity)..]
                .iter()
                .filter(|reading| reading.0 <= now && now < reading.0 + span)
                .map(|reading| reading.1)
                .collect();
            let expected = values.last().map(|&latest| Stats {
                count: values.len(),
                min: *values.iter().min().unwrap(),
                max: *values.iter().max().unwrap(),
                mean: values.iter().sum::<i64>().div_euclid(values.len() as i64),
                latest,
                change: latest - values[0],
            });
            assert_eq!(series.window(now, span), expected, "{span} at {now} of {accepted:?}");
        }
    }
}

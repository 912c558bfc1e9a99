use kv_compaction::{
    Batch, Clock, Disk, Entry, Error, ManualClock, MemoryDisk, Options, Snapshot, Store, Version,
};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

/// Nothing is flushed or merged unless a test asks for it, or there are more than three tables.
const BY_HAND: Options = Options { memtable_records: 1000, fan_in: 10, max_tables: 3 };

#[derive(Default)]
struct Site {
    disk: MemoryDisk,
    clock: ManualClock,
}

impl Site {
    fn open(&self, options: Options) -> Store {
        Store::open(self.disk.clone(), self.clock.clone(), options).unwrap()
    }

    fn table_files(&self) -> Vec<String> {
        self.disk.list().unwrap().into_iter().filter(|name| name.ends_with(".table")).collect()
    }

    fn assert_no_stray_tables(&self, store: &Store) {
        let mut used: Vec<String> = store.stats().tables.into_iter().map(|t| t.file).collect();
        used.sort();
        assert_eq!(self.table_files(), used);
    }
}

/// Flushes the batch, with `filler` other keys, as a table.
fn flush(store: &mut Store, batch: Batch, filler: usize) {
    let mark = store.put("filler", "").unwrap();
    let batch = (0..filler).fold(batch, |batch, n| batch.put(&format!("filler/{mark}/{n}"), ""));
    store.apply(batch).unwrap();
    store.flush().unwrap();
}

fn put(key: &str, value: &str) -> Batch {
    Batch::default().put(key, value)
}

fn delete(key: &str) -> Batch {
    Batch::default().delete(key)
}

/// Reads a key both ways.
fn value(store: &Store, key: &str) -> Option<String> {
    let listed = store.scan(key).into_iter().find(|found| found.0 == key).map(|found| found.1);
    assert_eq!(store.get(key), listed, "get and scan of {key}");
    listed.map(|entry| entry.value)
}

fn value_in(store: &Store, snapshot: &Snapshot, key: &str) -> Option<String> {
    store.get_in(snapshot, key).map(|entry| entry.value)
}

#[test]
fn compaction_leaves_one_record_for_each_live_key() {
    let site = Site::default();
    let mut store = site.open(Options { memtable_records: 5, fan_in: 3, max_tables: 4 });
    for n in 0..30 {
        store.put(&format!("gone/{n}"), "old").unwrap();
        store.put_for(&format!("brief/{n}"), "token", 10).unwrap();
        store.put_for(&format!("longer/{}", n % 4), "token", 11).unwrap();
        store.delete(&format!("gone/{n}")).unwrap();
    }
    site.clock.advance(10);
    store.compact().unwrap();
    assert_eq!((store.stats().records, store.scan("").len()), (4, 4));
    site.clock.advance(1);
    store.compact().unwrap();
    assert_eq!(store.stats().records, 0);
    assert!(site.table_files().is_empty());
}

#[test]
fn a_lone_deletion_is_freed() {
    let mut store = Site::default().open(BY_HAND);
    store.delete("never written").unwrap();
    store.compact().unwrap();
    assert_eq!(store.stats().records, 0);
}

#[test]
fn an_automatic_merge_of_every_table_frees_space_too() {
    let mut store = Site::default().open(Options { memtable_records: 2, fan_in: 2, max_tables: 8 });
    store.apply(put("a", "1").put("b", "2")).unwrap();
    store.apply(delete("a").put("c", "3")).unwrap();
    assert_eq!((store.stats().tables.len(), store.stats().records), (1, 2));
}

#[test]
fn a_partial_merge_keeps_what_hides_an_older_table() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    flush(&mut store, put("a", "old").put("z", "old"), 30);
    flush(&mut store, put("other", "1"), 30);
    flush(&mut store, delete("a").put_for("z", "brief", 5), 0);
    site.clock.advance(5);
    flush(&mut store, put("other", "2"), 0);
    assert_eq!(store.stats().tables.len(), 3);
    assert_eq!((value(&store, "a"), value(&store, "z")), (None, None));
}

#[test]
fn newer_tables_still_win_after_a_merge_of_older_ones_and_a_restart() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    flush(&mut store, put("basket", "tea"), 0);
    flush(&mut store, put("session", "token"), 0);
    flush(&mut store, put("basket", "coffee"), 30);
    flush(&mut store, delete("session"), 30);
    for _ in 0..2 {
        store = site.open(BY_HAND);
        assert_eq!(value(&store, "basket").as_deref(), Some("coffee"));
        assert_eq!(value(&store, "session"), None);
        flush(&mut store, put("other", "1"), 60);
    }
}

#[test]
fn a_merge_after_a_restart_does_not_bring_a_key_back() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    flush(&mut store, put("session", "token"), 0);
    flush(&mut store, put("other", "1"), 25);
    flush(&mut store, delete("session"), 10);
    store.put("unflushed", "1").unwrap();
    flush(&mut store, put("other", "2"), 25);
    let mut store = site.open(BY_HAND);
    flush(&mut store, put("other", "3"), 60);
    assert_eq!(value(&store, "session"), None);
    assert_eq!(value(&site.open(BY_HAND), "session"), None);
}

#[test]
fn a_key_that_an_export_still_sees_stays_deleted() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    store.put("session", "token").unwrap();
    let export = store.snapshot();
    store.delete("session").unwrap();
    store.compact().unwrap();
    assert_eq!(value(&store, "session"), None);
    assert_eq!(value_in(&store, &export, "session").as_deref(), Some("token"));
    drop(export);
    let mut store = site.open(BY_HAND);
    assert_eq!(value(&store, "session"), None);
    store.compact().unwrap();
    assert_eq!(store.stats().records, 0);
}

#[test]
fn an_expired_value_goes_on_hiding_what_an_export_sees() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    store.put("offer", "lasting").unwrap();
    let export = store.snapshot();
    store.put_for("offer", "brief", 5).unwrap();
    site.clock.advance(5);
    store.compact().unwrap();
    assert_eq!(value(&store, "offer"), None);
    assert_eq!(value_in(&store, &export, "offer").as_deref(), Some("lasting"));
}

#[test]
fn a_snapshot_between_two_values_sees_the_deletion() {
    let mut store = Site::default().open(BY_HAND);
    store.put("key", "first").unwrap();
    let early = store.snapshot();
    store.delete("key").unwrap();
    let late = store.snapshot();
    store.put("key", "second").unwrap();
    store.compact().unwrap();
    assert_eq!(value_in(&store, &early, "key").as_deref(), Some("first"));
    assert_eq!(value_in(&store, &late, "key"), None);
    assert_eq!(value(&store, "key").as_deref(), Some("second"));
}

#[test]
fn an_open_snapshot_does_not_hold_back_earlier_deletions() {
    let mut store = Site::default().open(BY_HAND);
    store.apply(put("a", "1").put("b", "2")).unwrap();
    store.delete("a").unwrap();
    let export = store.snapshot();
    store.compact().unwrap();
    assert_eq!((store.stats().records, store.scan_in(&export, "").len()), (1, 1));
}

#[test]
fn versions_keep_rising_when_the_latest_writes_have_been_freed() {
    let site = Site::default();
    let mut store = site.open(BY_HAND);
    store.put("settings", "kept").unwrap();
    let read = store.put("lock", "first holder").unwrap();
    let released = store.delete("lock").unwrap();
    store.compact().unwrap();
    let mut store = site.open(BY_HAND);
    assert!(store.put("lock", "second holder").unwrap() > released);
    let late = store.apply(delete("lock").expect("lock", Some(read)));
    assert!(matches!(late, Err(Error::Conflict { .. })));
}

#[test]
fn versions_keep_rising_when_the_store_has_been_emptied() {
    let site = Site::default();
    let mut latest = 0;
    for _ in 0..3 {
        let mut store = site.open(BY_HAND);
        let version = store.put_for("lease", "holder", 5).unwrap();
        assert!(version > latest);
        latest = version;
        store.flush().unwrap();
        site.clock.advance(5);
        site.open(BY_HAND).compact().unwrap();
        site.open(BY_HAND).compact().unwrap();
        assert_eq!(site.open(BY_HAND).stats().records, 0);
    }
}

#[test]
fn a_missing_table_is_still_reported() {
    let site = Site::default();
    flush(&mut site.open(BY_HAND), put("a", "1"), 0);
    site.disk.remove(&site.table_files()[0]).unwrap();
    let opened = Store::open(site.disk.clone(), site.clock.clone(), BY_HAND);
    assert!(matches!(opened, Err(Error::Corrupt(_))));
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

const KEYS: [&str; 10] = ["a", "a/1", "a/2", "b", "b/1", "c", "d", "e", "f", "g"];

/// A value with its expiry, or a deletion.
type Write = Option<(String, u64)>;

/// Every write that was ever made.
#[derive(Default, Clone)]
struct Model {
    writes: BTreeMap<&'static str, Vec<(Version, Write)>>,
    latest: Version,
}

impl Model {
    fn note(&mut self, version: Version, changes: Vec<(&'static str, Write)>) {
        assert!(version > self.latest, "version {version} after {}", self.latest);
        self.latest = version;
        for (key, write) in changes {
            self.writes.entry(key).or_default().push((version, write));
        }
    }

    fn seen(&self, key: &str, as_of: Version) -> Option<&(Version, Write)> {
        self.writes.get(key)?.iter().rfind(|write| write.0 <= as_of)
    }

    fn get(&self, key: &str, as_of: Version, now: u64) -> Option<Entry> {
        let (version, write) = self.seen(key, as_of)?;
        let (value, _) = write.clone().filter(|write| now < write.1)?;
        Some(Entry { value, version: *version })
    }

    fn scan(&self, as_of: Version, now: u64) -> Vec<(String, Entry)> {
        KEYS.iter().filter_map(|key| Some((key.to_string(), self.get(key, as_of, now)?))).collect()
    }

    /// The most records that the README lets a merge of every table leave.
    fn allowance(&self, pins: &[Version], now: u64) -> usize {
        let of_key = |key: &&str| {
            let Some(&(newest, _)) = self.seen(key, self.latest) else { return 0 };
            let earlier = || pins.iter().filter(|&&pin| pin < newest);
            let mut versions: Vec<Version> =
                earlier().filter_map(|&pin| Some(self.seen(key, pin)?.0)).collect();
            versions.sort();
            versions.dedup();
            let stays = self.get(key, newest, now).is_some() || earlier().next().is_some();
            versions.len() + usize::from(stays)
        };
        KEYS.iter().map(of_key).sum()
    }

    fn check(&self, store: &Store, now: u64) {
        for key in KEYS {
            assert_eq!(store.get(key), self.get(key, self.latest, now), "{key}");
        }
        assert_eq!(store.scan(""), self.scan(self.latest, now));
    }
}

fn draw(dice: &mut Dice, now: u64) -> (Batch, Vec<(&'static str, Write)>) {
    let (mut batch, mut changes) = (Batch::default(), Vec::new());
    for _ in 0..dice.pick(&[1, 1, 1, 2, 7]) {
        let (key, text) = (dice.pick(&KEYS), dice.below(1000).to_string());
        let seconds = 1 + dice.below(6) as u64;
        let (longer, write) = match dice.below(4) {
            0 => (batch.delete(key), None),
            1 => (batch.put_for(key, &text, seconds), Some((text, now + seconds))),
            _ => (batch.put(key, &text), Some((text, u64::MAX))),
        };
        batch = longer;
        changes.push((key, write));
    }
    (batch, changes)
}

fn draw_options(dice: &mut Dice) -> Options {
    Options {
        memtable_records: 1 + dice.below(4),
        fan_in: dice.pick(&[2, 3, 6]),
        max_tables: 2 + dice.below(4),
    }
}

#[test]
fn random_workloads_agree_with_a_list_of_all_writes() {
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let (site, options) = (Site::default(), draw_options(&mut dice));
        let mut store = site.open(options);
        let mut model = Model::default();
        let mut snapshots: Vec<(Snapshot, Version)> = Vec::new();
        for _ in 0..90 {
            match dice.below(30) {
                0..=2 => {
                    snapshots.clear();
                    store = site.open(options);
                }
                3..=5 => snapshots.push((store.snapshot(), model.latest)),
                6 if !snapshots.is_empty() => drop(snapshots.remove(dice.below(snapshots.len()))),
                7..=9 => site.clock.advance(1 + dice.below(3) as u64),
                10 => store.flush().unwrap(),
                11 => {
                    store.compact().unwrap();
                    let pins: Vec<Version> = snapshots.iter().map(|open| open.1).collect();
                    let allowed = model.allowance(&pins, site.clock.now());
                    assert!(store.stats().records <= allowed, "seed {seed}");
                    site.assert_no_stray_tables(&store);
                }
                _ => {
                    let (batch, changes) = draw(&mut dice, site.clock.now());
                    model.note(store.apply(batch).unwrap(), changes);
                }
            }
            let now = site.clock.now();
            model.check(&store, now);
            for (snapshot, as_of) in &snapshots {
                let key = dice.pick(&KEYS);
                assert_eq!(store.get_in(snapshot, key), model.get(key, *as_of, now), "seed {seed}");
                assert_eq!(store.scan_in(snapshot, ""), model.scan(*as_of, now), "seed {seed}");
            }
        }
    }
}

/// Fails every change once its fuse has burnt down. The first append to fail is cut short.
struct DyingDisk {
    inner: MemoryDisk,
    fuse: Rc<Cell<i64>>,
}

impl DyingDisk {
    fn burn(&self) -> io::Result<()> {
        self.fuse.set(self.fuse.get() - 1);
        if self.fuse.get() < 0 {
            return Err(io::ErrorKind::Other.into());
        }
        Ok(())
    }
}

impl Disk for DyingDisk {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.inner.read(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.burn()?;
        self.inner.write(name, bytes)
    }

    fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        if self.fuse.get() == 0 {
            self.inner.append(name, &bytes[..bytes.len() / 2])?;
        }
        self.burn()?;
        self.inner.append(name, bytes)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.burn()?;
        self.inner.remove(name)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.inner.list()
    }
}

#[test]
fn crashes_at_random_points_lose_no_acknowledged_write() {
    for seed in 100..125 {
        let mut dice = Dice(seed);
        let (site, options) = (Site::default(), draw_options(&mut dice));
        let mut model = Model::default();
        for _ in 0..12 {
            let fuse = Rc::new(Cell::new(i64::MAX));
            let disk = DyingDisk { inner: site.disk.clone(), fuse: fuse.clone() };
            let mut store = Store::open(disk, site.clock.clone(), options).unwrap();
            fuse.set(dice.below(25) as i64);
            let mut under_way = Vec::new();
            for _ in 0..50 {
                if dice.below(8) == 0 && store.compact().is_err() {
                    break;
                }
                let (batch, changes) = draw(&mut dice, 0);
                let Ok(version) = store.apply(batch) else {
                    under_way = changes;
                    break;
                };
                model.note(version, changes);
            }
            assert!(matches!(store.delete("a"), Err(Error::MustReopen)), "seed {seed}");
            let store = site.open(options);
            if store.scan("") != model.scan(model.latest, 0) {
                let highest = store.scan("").iter().map(|found| found.1.version).max();
                model.note(highest.unwrap_or(0).max(model.latest + 1), under_way);
            }
            model.check(&store, 0);
            site.assert_no_stray_tables(&store);
        }
    }
}

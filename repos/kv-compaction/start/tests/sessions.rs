use kv_compaction::{Batch, Error, ManualClock, MemoryDisk, Options, Store};

fn open(disk: &MemoryDisk, clock: &ManualClock) -> Store {
    let options = Options { memtable_records: 4, ..Options::default() };
    Store::open(disk.clone(), clock.clone(), options).unwrap()
}

fn fresh() -> Store {
    open(&MemoryDisk::default(), &ManualClock::default())
}

fn value(store: &Store, key: &str) -> Option<String> {
    store.get(key).map(|entry| entry.value)
}

#[test]
fn writes_survive_a_restart() {
    let (disk, clock) = Default::default();
    let mut store = open(&disk, &clock);
    for n in 0..30 {
        store.put(&format!("basket/{}", n % 7), &n.to_string()).unwrap();
    }
    let store = open(&disk, &clock);
    assert_eq!(value(&store, "basket/1").as_deref(), Some("29"));
    assert_eq!(store.scan("basket/").len(), 7);
}

#[test]
fn a_session_expires() {
    let (disk, clock) = Default::default();
    let mut store = open(&disk, &clock);
    store.put_for("session/a", "token", 60).unwrap();
    clock.advance(59);
    assert!(store.get("session/a").is_some());
    clock.advance(1);
    assert_eq!(store.get("session/a"), None);
}

#[test]
fn a_stale_expectation_refuses_the_batch() {
    let mut store = fresh();
    let read = store.put("basket/1", "tea").unwrap();
    store.put("basket/1", "tea, milk").unwrap();
    let checkout = Batch::default().expect("basket/1", Some(read)).delete("basket/1");
    assert!(matches!(store.apply(checkout), Err(Error::Conflict { .. })));
}

#[test]
fn an_export_sees_the_old_value() {
    let mut store = fresh();
    store.put("basket/1", "tea").unwrap();
    let export = store.snapshot();
    store.put("basket/1", "coffee").unwrap();
    store.compact().unwrap();
    assert_eq!(store.get_in(&export, "basket/1").unwrap().value, "tea");
}

#[test]
fn compaction_frees_ended_sessions() {
    let mut store = fresh();
    for n in 0..20 {
        store.put(&format!("session/{n}"), "token").unwrap();
        store.delete(&format!("session/{n}")).unwrap();
    }
    store.put("session/open", "token").unwrap();
    store.compact().unwrap();
    assert_eq!(store.stats().records, 1);
}

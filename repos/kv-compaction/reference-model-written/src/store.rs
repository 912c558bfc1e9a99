use crate::manifest::Manifest;
use crate::memtable::Memtable;
use crate::merge::Histories;
use crate::plan::{self, Plan};
use crate::recovery::{self, Recovered};
use crate::retention::Retention;
use crate::snapshot::Snapshots;
use crate::table::{self, Table};
use crate::{log, Batch, Clock, Disk, Entry, Error, Options, Result};
use crate::{Snapshot, Stats, TableStats, Version};

pub struct Store {
    disk: Box<dyn Disk>,
    clock: Box<dyn Clock>,
    options: Options,
    manifest: Manifest,
    /// Oldest first.
    tables: Vec<Table>,
    memtable: Memtable,
    /// That of the latest write.
    version: Version,
    snapshots: Snapshots,
    broken: bool,
}

impl Store {
    pub fn open(
        disk: impl Disk + 'static,
        clock: impl Clock + 'static,
        options: Options,
    ) -> Result<Store> {
        options.check()?;
        let Recovered { manifest, tables, memtable, version } = recovery::recover(&disk)?;
        Ok(Store {
            disk: Box::new(disk),
            clock: Box::new(clock),
            options,
            manifest,
            tables,
            memtable,
            version,
            snapshots: Snapshots::default(),
            broken: false,
        })
    }

    pub fn get(&self, key: &str) -> Option<Entry> {
        self.get_as_of(key, self.version)
    }

    /// The live keys that start with `prefix`, in order.
    pub fn scan(&self, prefix: &str) -> Vec<(String, Entry)> {
        self.scan_as_of(prefix, self.version)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.snapshots.issue(self.version)
    }

    pub fn get_in(&self, snapshot: &Snapshot, key: &str) -> Option<Entry> {
        self.get_as_of(key, snapshot.version())
    }

    pub fn scan_in(&self, snapshot: &Snapshot, prefix: &str) -> Vec<(String, Entry)> {
        self.scan_as_of(prefix, snapshot.version())
    }

    pub fn put(&mut self, key: &str, value: &str) -> Result<Version> {
        self.apply(Batch::default().put(key, value))
    }

    pub fn put_for(&mut self, key: &str, value: &str, seconds: u64) -> Result<Version> {
        self.apply(Batch::default().put_for(key, value, seconds))
    }

    pub fn delete(&mut self, key: &str) -> Result<Version> {
        self.apply(Batch::default().delete(key))
    }

    pub fn apply(&mut self, batch: Batch) -> Result<Version> {
        if batch.is_empty() {
            return Err(Error::EmptyBatch);
        }
        for (key, expected) in &batch.expectations {
            let found = self.get(key).map(|entry| entry.version);
            if found != *expected {
                return Err(Error::Conflict { key: key.clone(), found });
            }
        }
        self.guarded(|store| {
            let records = batch.into_records(store.version + 1, store.clock.now());
            log::append(&*store.disk, &records)?;
            store.version += 1;
            for record in records {
                store.memtable.insert(record);
            }
            if store.memtable.records() >= store.options.memtable_records {
                store.spill()?;
                store.settle()?;
            }
            Ok(store.version)
        })
    }

    /// Turns the memtable into a table now, and runs any merges that are then due.
    pub fn flush(&mut self) -> Result<()> {
        self.guarded(|store| {
            store.spill()?;
            store.settle()
        })
    }

    /// Flushes, and merges all tables into at most one.
    pub fn compact(&mut self) -> Result<()> {
        self.guarded(|store| {
            store.spill()?;
            Plan::everything(&store.tables).map_or(Ok(()), |plan| store.merge(plan))
        })
    }

    pub fn stats(&self) -> Stats {
        let describe = |table: &Table| TableStats {
            file: table::file_name(table.id),
            tier: plan::tier(table, &self.options),
            records: table.size(),
            versions: table.oldest_version..=table.newest_version,
        };
        Stats {
            records: self.memtable.records() + self.tables.iter().map(Table::size).sum::<usize>(),
            open_snapshots: self.snapshots.pinned().len(),
            tables: self.tables.iter().map(describe).collect(),
        }
    }

    fn get_as_of(&self, key: &str, as_of: Version) -> Option<Entry> {
        self.memtable
            .lookup(key, as_of)
            .or_else(|| {
                // By version, since earlier releases could save and merge tables out of order.
                let found = self.tables.iter().filter_map(|table| table.lookup(key, as_of));
                found.max_by_key(|record| record.version)
            })?
            .entry(self.clock.now())
    }

    fn scan_as_of(&self, prefix: &str, as_of: Version) -> Vec<(String, Entry)> {
        let now = self.clock.now();
        let runs = self.tables.iter().map(|table| table.with_prefix(prefix));
        Histories::across(runs.chain([self.memtable.with_prefix(prefix)]))
            .filter_map(|history| history.into_iter().find(|record| record.version <= as_of))
            .filter_map(|record| Some((record.key.clone(), record.entry(now)?)))
            .collect()
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
        if self.broken {
            return Err(Error::MustReopen);
        }
        let outcome = work(self);
        self.broken = outcome.is_err();
        outcome
    }

    fn spill(&mut self) -> Result<()> {
        let records = self.memtable.with_prefix("").into_iter().cloned().collect();
        let Some(table) = Table::create(&*self.disk, self.manifest.draw_id(), records)? else {
            return Ok(());
        };
        self.tables.push(table);
        self.memtable = Memtable::default();
        self.manifest.commit(&*self.disk, &self.tables)?;
        log::reset(&*self.disk)
    }

    fn settle(&mut self) -> Result<()> {
        while let Some(plan) = Plan::due(&self.tables, &self.options) {
            self.merge(plan)?;
        }
        Ok(())
    }

    fn merge(&mut self, plan: Plan) -> Result<()> {
        let retention = Retention {
            now: self.clock.now(),
            pinned: self.snapshots.pinned(),
            beneath: plan.beneath.iter().map(|&at| &self.tables[at]).collect(),
        };
        let runs = self.tables[plan.run.clone()].iter().map(|table| table.with_prefix(""));
        let records = Histories::across(runs).flat_map(|history| retention.sift(history)).collect();
        let merged = Table::create(&*self.disk, self.manifest.draw_id(), records)?;
        let replaced: Vec<Table> = self.tables.splice(plan.run, merged).collect();
        self.manifest.commit(&*self.disk, &self.tables)?;
        for old in replaced {
            self.disk.remove(&table::file_name(old.id))?;
        }
        Ok(())
    }
}

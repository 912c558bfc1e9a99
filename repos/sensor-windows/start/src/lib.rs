mod ring;
mod series;

pub use series::Series;

#[derive(Debug, Clone, Copy)]
struct Reading {
    at: u64,
    value: i32,
}

#[derive(Debug, PartialEq)]
pub struct Stats {
    pub count: usize,
    pub min: i64,
    pub max: i64,
    pub mean: i64,
    pub latest: i64,
    pub change: i64,
}

impl Stats {
    /// Summarises values given oldest first.
    fn of(values: &[i64]) -> Option<Stats> {
        let (first, latest) = (*values.first()?, *values.last()?);
        Some(Stats {
            count: values.len(),
            min: *values.iter().min()?,
            max: *values.iter().max()?,
            mean: values.iter().sum::<i64>().div_euclid(values.len() as i64),
            latest,
            change: latest - first,
        })
    }
}

mod range;
mod version;

pub use range::Range;
pub use version::Version;

/// The tag to deploy. Tags that are not versions are ignored.
pub fn pick<'a>(range: &Range, tags: &[&'a str]) -> Option<&'a str> {
    tags.iter()
        .rev()
        .filter_map(|&tag| Some((Version::parse(tag)?, tag)))
        .filter(|(version, _)| range.admits(version))
        .max_by(|a, b| a.0.cmp(&b.0))
        .map(|(_, tag)| tag)
}

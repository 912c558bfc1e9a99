"""What users write and where things are kept: models.toml, suites and the cache."""

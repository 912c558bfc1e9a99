"""Making cases from elsewhere: a repository's history, and published sets."""

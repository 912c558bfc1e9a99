"""The one judging path: a test body, called with a delivery and a judge."""

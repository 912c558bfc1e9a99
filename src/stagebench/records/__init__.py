"""Frozen records: what crosses module borders, and what a run stores."""

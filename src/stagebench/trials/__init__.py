"""Trials: planning a run, climbing the ladder, and proving the instrument."""

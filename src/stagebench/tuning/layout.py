"""Where things lie inside a tuning's folder."""

PLAN = "tuning.json"
SEARCH = "search.json"
DECISION = "decision.json"
DIFF = "changes.diff"
CALLS = "calls"
MEASUREMENTS = "measurements"
CANDIDATES = "candidates"
UNPROVED = "unproved"
REPLACED = "replaced"
GUIDANCE_FILE = "AGENTS.md"
HARNESS_FOLDER = "harness"
OUTPUTS = (GUIDANCE_FILE, HARNESS_FOLDER, UNPROVED, CANDIDATES, REPLACED)

# The names of measurements.
ORIGINAL = "original"
HELD_OUT = "held-out-"

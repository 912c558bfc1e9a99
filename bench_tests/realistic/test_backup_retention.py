"""Pruning spoils restores: stale records, a removal that cancels out, miscounted chunks and an open backup."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "backup-retention",
    family="realistic",
    series="hard",
    language="go",
    format="edits",
    files=[
        "catalog/catalog.go",
        "chunk/store.go",
        "delta/compose.go",
        "delta/delta.go",
        "policy/keep.go",
        "vault/backup.go",
        "vault/fold.go",
        "vault/plan.go",
        "vault/prune.go",
        "vault/vault.go",
    ],
)
def test_backup_retention(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)

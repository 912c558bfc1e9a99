package vault_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"backups/vault"
)

type files = map[string]string

type site struct {
	*vault.Vault
	t   *testing.T
	now time.Time
}

// newSite has chunks of four bytes, and a policy for the dataset "share".
func newSite(t *testing.T, policy string) *site {
	s := &site{t: t, now: time.Date(2025, 3, 3, 22, 0, 0, 0, time.UTC)}
	s.Vault = vault.New(vault.Options{ChunkSize: 4}, func() time.Time { return s.now })
	s.must(s.SetPolicy("share", policy))
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// night backs a dataset up, and lets a day pass.
func (s *site) night(dataset string, contents files) string {
	s.t.Helper()
	b := s.Begin(dataset)
	for path, text := range contents {
		s.must(b.Put(path, []byte(text)))
	}
	id, err := b.Commit()
	s.must(err)
	s.now = s.now.Add(24 * time.Hour)
	return id
}

func (s *site) prune(want ...string) {
	s.t.Helper()
	if got := s.Prune().Removed; !slices.Equal(got, want) {
		s.t.Fatalf("pruned %v, want %v", got, want)
	}
}

func (s *site) restores(id string, want files) {
	s.t.Helper()
	got, err := s.Restore(id)
	if err != nil || !maps.EqualFunc(got, want, func(b []byte, text string) bool { return string(b) == text }) {
		s.t.Fatalf("%s restores %q, %v; want %q", id, got, err, want)
	}
}

func (s *site) stores(want int) {
	s.t.Helper()
	if got := s.Stored(); got != want {
		s.t.Fatalf("%d bytes are stored, want %d", got, want)
	}
}

func TestEachSnapshotRestores(t *testing.T) {
	s := newSite(t, "last=5")
	monday, tuesday := files{"a": "one", "b": "two"}, files{"a": "uno", "c": "two"}
	first, second := s.night("share", monday), s.night("share", tuesday)
	s.prune()
	s.restores(first, monday)
	s.restores(second, tuesday)
	s.stores(9)
}

func TestNightlyPrune(t *testing.T) {
	s := newSite(t, "daily=1")
	first := s.night("share", files{"a": "one", "b": "two"})
	second := s.night("share", files{"a": "uno", "b": "two"})
	s.prune(first)
	s.restores(second, files{"a": "uno", "b": "two"})
	s.stores(6)
}

func TestPruneAfterABreak(t *testing.T) {
	s := newSite(t, "daily=1")
	first := s.night("share", files{"a": "one"})
	second := s.night("share", files{"a": "one", "b": "two"})
	third := s.night("share", files{"a": "one", "b": "two", "c": "six"})
	s.prune(first, second)
	s.restores(third, files{"a": "one", "b": "two", "c": "six"})
}

package vault_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"backups/catalog"
	"backups/vault"
)

func (s *site) is(err, want error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Fatalf("got %v, want %v", err, want)
	}
}

func (s *site) branch(id, dataset string) string {
	s.t.Helper()
	first, err := s.Branch(id, dataset)
	s.must(err)
	return first
}

func (s *site) commit(b *vault.Backup) string {
	s.t.Helper()
	id, err := b.Commit()
	s.must(err)
	return id
}

// Over five nights a file is absent, or has one of two contents. The first night may be held.
func TestEveryHistoryOfOneFile(t *testing.T) {
	for history := range 243 {
		for mode := range 4 {
			s := newSite(t, "last=1")
			var ids []string
			var taken []files
			for night, rest := 0, history; night < 5; night, rest = night+1, rest/3 {
				taken = append(taken, []files{{}, {"f": "headold"}, {"f": "headnew"}}[rest%3])
				ids = append(ids, s.night("share", taken[night]))
				if night == 0 && mode&1 != 0 {
					s.must(s.Hold(ids[0], "audit"))
				}
				if mode&2 != 0 {
					s.Prune()
				}
			}
			s.Prune()
			s.restores(ids[4], taken[4])
			if mode&1 != 0 {
				s.restores(ids[0], taken[0])
				s.must(s.Lift(ids[0], "audit"))
				s.prune(ids[0])
				s.restores(ids[4], taken[4])
			}
			s.stores(len(taken[4]["f"]))
		}
	}
}

func TestGrowingFileFreesAllItsSpaceInTheEnd(t *testing.T) {
	s := newSite(t, "last=2")
	for _, text := range []string{"aaaa", "aaaabbbb", "aaaabbbbcccc", "aaaabbbbccccdddd", "zz", "zz"} {
		s.night("share", files{"mailbox": text})
		s.Prune()
		s.must(s.Verify())
	}
	s.stores(2)
}

func TestBranchesOutliveTheirSource(t *testing.T) {
	s := newSite(t, "last=1")
	contents := files{"a": "aaaabbbb"}
	source := s.night("share", contents)
	copies := []string{s.branch(source, "test1"), s.branch(source, "test2")}
	next := s.night("share", contents)
	s.prune(source)

	s.night("share", files{})
	s.prune(next)
	s.must(s.SetPolicy("test1", "last=1"))
	s.night("test1", files{})
	s.prune(copies[0])
	s.restores(copies[1], contents)

	s.must(s.SetPolicy("test2", "last=1"))
	s.night("test2", files{})
	s.prune(copies[1])
	s.stores(0)
}

func TestPruneDuringABackupSparesContentsThatItFoundThere(t *testing.T) {
	for _, dataset := range []string{"share", "other"} {
		s := newSite(t, "last=1")
		old := s.night("share", files{"project": "aaaabbbb"})
		s.night("share", files{})
		b := s.Begin(dataset)
		s.must(b.Put("copy", []byte("aaaabbbbcc")))
		if b.Sent() != 2 {
			t.Fatalf("sent %d bytes, want 2", b.Sent())
		}
		s.now = s.now.Add(vault.Window - 1)
		s.prune(old)
		s.restores(s.commit(b), files{"copy": "aaaabbbbcc"})
	}
}

func TestBackupReusesWhatADeadOneLeft(t *testing.T) {
	s := newSite(t, "last=1")
	s.must(s.Begin("share").Put("a", []byte("aaaa")))
	s.now = s.now.Add(23 * time.Hour)
	b := s.Begin("share")
	s.must(b.Put("a", []byte("aaaa")))
	s.now = s.now.Add(2 * time.Hour)
	s.prune()
	s.restores(s.commit(b), files{"a": "aaaa"})
}

func TestDeadBackupHoldsNoSpaceAfterADay(t *testing.T) {
	s := newSite(t, "last=1")
	old := s.night("share", files{"a": "aaaa"})
	s.night("share", files{})
	b := s.Begin("share")
	s.must(b.Put("a", []byte("aaaabbbb")))
	s.now = s.now.Add(vault.Window)
	if report := s.Prune(); !slices.Equal(report.Removed, []string{old}) || report.Freed != 8 {
		t.Fatal(report)
	}
	s.stores(0)
	s.is(b.Put("b", nil), vault.ErrTooLate)
	_, err := b.Commit()
	s.is(err, vault.ErrTooLate)
}

func TestBadCallsChangeNothing(t *testing.T) {
	s := newSite(t, "last=1")
	b := s.Begin("share")
	for _, path := range []string{"", ".", "/a", "a/", "../a"} {
		s.is(b.Put(path, []byte("x")), vault.ErrBadPath)
	}
	id := s.commit(b)
	s.is(b.Put("a", []byte("x")), vault.ErrClosed)
	_, err := b.Commit()
	s.is(err, vault.ErrClosed)
	_, err = s.Branch(id, "share")
	s.is(err, vault.ErrExists)
	_, err = s.Restore("unknown")
	s.is(err, catalog.ErrNoSnapshot)
	s.is(s.Hold("unknown", "audit"), catalog.ErrNoSnapshot)
	s.restores(id, files{})
	s.stores(0)
}

func TestCallerMayReuseItsBuffer(t *testing.T) {
	s := newSite(t, "last=1")
	b, buffer := s.Begin("share"), []byte("aaaabb")
	s.must(b.Put("a", buffer))
	s.must(b.Put("b", buffer))
	clear(buffer)
	s.restores(s.commit(b), files{"a": "aaaabb", "b": "aaaabb"})
}

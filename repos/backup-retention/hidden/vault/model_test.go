package vault_test

import (
	"fmt"
	"maps"
	"math/rand"
	"slices"
	"testing"
	"time"

	"backups/vault"
)

// photo is a snapshot with all its files written out.
type photo struct {
	id, dataset string
	taken       time.Time
	files       files
	held        bool
}

type upload struct {
	*vault.Backup
	dataset string
	began   time.Time
	files   files
}

func pieces(text string) (all []string) {
	for ; text != ""; text = text[min(4, len(text)):] {
		all = append(all, text[:min(4, len(text))])
	}
	return all
}

// unwanted applies last, daily and weekly to every dataset.
func unwanted(photos []*photo, rules [3]int) (ids []string) {
	const day = 24 * 60 * 60
	for i, p := range photos {
		keep := p.held
		for rule, period := range []func(int) int64{
			func(n int) int64 { return int64(n) },
			func(n int) int64 { return photos[n].taken.Unix() / day },
			func(n int) int64 { return (photos[n].taken.Unix()/day + 3) / 7 },
		} {
			later := map[int64]bool{}
			for n := i + 1; n < len(photos); n++ {
				if photos[n].dataset == p.dataset {
					later[period(n)] = true
				}
			}
			keep = keep || !later[period(i)] && len(later) < rules[rule]
		}
		if !keep {
			ids = append(ids, p.id)
		}
	}
	return ids
}

func TestRandomMonthsAgreeWithAModel(t *testing.T) {
	for seed := range int64(80) {
		random := rand.New(rand.NewSource(seed))
		s := &site{t: t, now: time.Date(2025, 12, 15, 0, 0, 0, 0, time.UTC)}
		s.Vault = vault.New(vault.Options{ChunkSize: 4, MaxChain: []int{2, 5, 30}[seed%3]}, func() time.Time { return s.now })
		rules := [3]int{1 + random.Intn(2), 1 + random.Intn(3), 1 + random.Intn(3)}
		policy := fmt.Sprintf("last=%d daily=%d weekly=%d", rules[0], rules[1], rules[2])
		s.must(s.SetPolicy("share", policy))

		datasets, disks := []string{"share"}, map[string]files{"share": {}}
		put := map[string]time.Time{}
		var photos []*photo
		var open []upload
		send := func(u upload, path, text string) {
			stored, sent := s.Stored(), u.Sent()
			s.must(u.Put(path, []byte(text)))
			if s.Stored()-stored != u.Sent()-sent {
				t.Fatalf("seed %d: %d bytes were sent, and %d stored", seed, u.Sent()-sent, s.Stored()-stored)
			}
			u.files[path] = text
			for _, piece := range pieces(text) {
				put[piece] = s.now
			}
		}
		invent := func() (text string) {
			for range random.Intn(4) {
				text += fmt.Sprintf("%04d", random.Intn(1+random.Intn(30)))
			}
			return text + "x"[random.Intn(2):]
		}

		for step := range 120 {
			s.now = s.now.Add([]time.Duration{0, 0, 3, 6, 12, 24}[random.Intn(6)] * time.Hour)
			open = slices.DeleteFunc(open, func(u upload) bool { return s.now.Sub(u.began) >= vault.Window })
			switch action := random.Intn(20); {
			case action < 10:
				dataset := datasets[random.Intn(len(datasets))]
				for range 2 {
					if path := fmt.Sprint("f", random.Intn(4)); random.Intn(5) < 2 {
						delete(disks[dataset], path)
					} else {
						disks[dataset][path] = invent()
					}
				}
				u := upload{s.Begin(dataset), dataset, s.now, files{}}
				for _, path := range slices.Sorted(maps.Keys(disks[dataset])) {
					if random.Intn(10) == 0 {
						send(u, path, invent())
					}
					send(u, path, disks[dataset][path])
				}
				if action < 3 {
					open = append(open, u)
				} else {
					photos = append(photos, &photo{id: s.commit(u.Backup), dataset: dataset, taken: s.now, files: u.files})
				}
			case action < 14 && len(open) > 0:
				u := open[0]
				s.checkPrune(fmt.Sprintf("seed %d, step %d", seed, step), &photos, rules, put)
				open, photos = open[1:], append(photos, &photo{id: s.commit(u.Backup), dataset: u.dataset, taken: s.now, files: u.files})
			case action == 14 && len(photos) > 0 && len(datasets) < 3:
				source, dataset := photos[random.Intn(len(photos))], fmt.Sprint("copy", len(datasets))
				s.must(s.SetPolicy(dataset, policy))
				datasets, disks[dataset] = append(datasets, dataset), maps.Clone(source.files)
				photos = append(photos, &photo{id: s.branch(source.id, dataset), dataset: dataset, taken: s.now, files: source.files})
			case action == 15 && len(photos) > 0:
				p := photos[random.Intn(len(photos))]
				if p.held = !p.held; p.held {
					s.must(s.Hold(p.id, "audit"))
				} else {
					s.must(s.Lift(p.id, "audit"))
				}
			case action > 17 || action > 15 && seed%2 == 0:
				s.checkPrune(fmt.Sprintf("seed %d, step %d", seed, step), &photos, rules, put)
			}
		}
		s.now = s.now.Add(vault.Window)
		s.checkPrune(fmt.Sprintf("seed %d, at the end", seed), &photos, rules, put)
	}
}

// checkPrune prunes the vault and the model, and compares them. put says when each piece was last sent.
func (s *site) checkPrune(at string, photos *[]*photo, rules [3]int, put map[string]time.Time) {
	s.t.Helper()
	want, plan, before := unwanted(*photos, rules), s.Plan(), s.Stored()
	report := s.Prune()
	if !slices.Equal(plan, want) || !slices.Equal(report.Removed, want) || report.Freed != before-s.Stored() {
		s.t.Fatalf("%s: planned %v, and %v: %v; want %v, and %d bytes", at, plan, report, report.Removed, want, before-s.Stored())
	}
	for _, id := range want {
		if _, err := s.Restore(id); err == nil {
			s.t.Fatalf("%s: %s is still there", at, id)
		}
	}
	*photos = slices.DeleteFunc(*photos, func(p *photo) bool { return slices.Contains(want, p.id) })

	needed := map[string]bool{}
	for _, p := range *photos {
		s.restores(p.id, p.files)
		for _, text := range p.files {
			for _, piece := range pieces(text) {
				needed[piece] = true
			}
		}
	}
	most := 0
	for piece, sent := range put {
		if needed[piece] || s.now.Sub(sent) < vault.Window {
			most += len(piece)
		}
	}
	if s.Stored() > most {
		s.t.Fatalf("%s: %d bytes are stored, want at most %d", at, s.Stored(), most)
	}
}

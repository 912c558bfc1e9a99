package library_test

import (
	"errors"
	"fmt"
	"math/rand"
	"testing"
	"time"

	"docstore/directory"
	"docstore/library"
	"docstore/share"
	"docstore/tree"
)

// register works every role out afresh, as the README describes.
type register struct {
	users  map[string]directory.User
	items  map[string]*tree.Item
	joined map[[2]string]bool
	shares map[[2]string]share.Share
}

func (r *register) role(user, id string, now time.Time) share.Role {
	names := map[string]bool{user: true}
	for before := 0; before != len(names); {
		before = len(names)
		for pair := range r.joined {
			if names[pair[0]] {
				names[pair[1]] = true
			}
		}
	}
	role := share.None
	for item := r.items[id]; item != nil; item = r.items[item.Parent] {
		if item.Owner == user {
			role = share.Manager
		}
		for name := range names {
			if s := r.shares[[2]string{item.ID, name}]; s.Expires.IsZero() || s.Expires.After(now) {
				role = max(role, s.Role)
			}
		}
		if item.Restricted {
			break
		}
	}
	switch u := r.users[user]; {
	case u.Deactivated:
		return share.None
	case u.Guest:
		return min(role, share.Commenter)
	}
	return role
}

func (r *register) refusal(user, id string, needed share.Role, now time.Time) error {
	switch role := r.role(user, id, now); {
	case role == share.None:
		return library.ErrNotFound
	case role < needed:
		return library.ErrForbidden
	}
	return nil
}

func TestRandomChangesAgreeWithAModel(t *testing.T) {
	users, groups := []string{"boss", "u", "v"}, []string{"g1", "g2", "g3", "g4", "g5"}
	names := append(users[:3:3], groups...)
	for seed := range int64(40) {
		random, o := rand.New(rand.NewSource(seed)), newOffice(t)
		pick := func(from []string) string { return from[random.Intn(len(from))] }
		r := register{users: map[string]directory.User{}, items: map[string]*tree.Item{}, joined: map[[2]string]bool{}, shares: map[[2]string]share.Share{}}
		o.PutUser(directory.User{ID: "v"})
		o.must(o.CreateSpace("boss", "f0"))
		ids := []string{"f0"}
		r.items["f0"] = &tree.Item{ID: "f0", Owner: "boss"}
		for i := 1; i < 7; i++ {
			id, parent := fmt.Sprint("f", i), pick(ids)
			o.must(o.CreateFolder("boss", parent, id))
			ids, r.items[id] = append(ids, id), &tree.Item{ID: id, Parent: parent, Owner: "boss"}
		}

		for step := range 80 {
			user, id, name := pick([]string{"boss", pick(users)}), pick(ids), pick(names)
			var got, want error
			switch denied := r.refusal(user, id, share.Manager, o.clock); random.Intn(10) {
			case 0, 1, 2:
				s := share.Share{Item: id, To: name, Role: share.Viewer + share.Role(random.Intn(4))}
				if random.Intn(3) == 0 {
					s.Expires = o.clock.Add(time.Duration(1+random.Intn(3)) * time.Hour)
				}
				if got, want = o.Share(user, s), denied; want == nil {
					r.shares[[2]string{id, name}] = s
				}
			case 3:
				if got, want = o.Unshare(user, id, name), denied; want == nil {
					delete(r.shares, [2]string{id, name})
				}
			case 4:
				restricted := !r.items[id].Restricted
				if got, want = o.SetRestricted(user, id, restricted), denied; want == nil {
					r.items[id].Restricted = restricted
				}
			case 5:
				folder := pick(ids)
				if got, want = o.Move(user, id, folder), denied; want == nil {
					want = r.refusal(user, folder, share.Editor, o.clock)
				}
				for above := r.items[folder]; above != nil && want == nil; above = r.items[above.Parent] {
					if above.ID == id {
						want = tree.ErrLoop
					}
				}
				if want == nil {
					r.items[id].Parent = folder
				}
			case 6, 7:
				if pair := [2]string{name, pick(groups)}; r.joined[pair] {
					o.Leave(pair[0], pair[1])
					delete(r.joined, pair)
				} else {
					o.Join(pair[0], pair[1])
					r.joined[pair] = true
				}
			case 8:
				u := directory.User{ID: pick(users[1:]), Guest: random.Intn(4) == 0, Deactivated: random.Intn(6) == 0}
				o.PutUser(u)
				r.users[u.ID] = u
			case 9:
				o.clock = o.clock.Add(time.Hour)
			}
			if !errors.Is(got, want) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got, want)
			}
			for _, user := range users[1:] {
				for _, id := range ids {
					if got, want := o.Role(user, id), r.role(user, id, o.clock); got != want {
						t.Fatalf("seed %d, step %d: %s is %v on %s, want %v", seed, step, user, got, id, want)
					}
				}
			}
		}
	}
}

// Package access works out a user's role on an item.
package access

import (
	"slices"
	"time"

	"docstore/directory"
	"docstore/share"
	"docstore/tree"
)

// Decision is a role and the shares that count towards it.
type Decision struct {
	Role   share.Role
	Shares []share.Share
}

type Resolver struct {
	people *directory.Directory
	tree   *tree.Tree
	shares *share.Store
}

func NewResolver(d *directory.Directory, t *tree.Tree, s *share.Store) *Resolver {
	return &Resolver{people: d, tree: t, shares: s}
}

func (r *Resolver) Resolve(userID, itemID string, now time.Time) Decision {
	user, active := r.people.Active(userID)
	item := r.tree.Get(itemID)
	if !active || item == nil {
		return Decision{}
	}
	names := append(r.people.GroupsOf(userID), userID)

	var d Decision
	for _, source := range r.sources(item) {
		owner := share.Share{Item: source.ID, To: source.Owner, Role: share.Manager}
		for _, s := range append(r.shares.On(source.ID), owner) {
			if s.ActiveAt(now) && slices.Contains(names, s.To) {
				d.Role = max(d.Role, s.Role)
				d.Shares = append(d.Shares, s)
			}
		}
	}
	if user.Guest {
		d.Role = min(d.Role, share.Commenter)
	}
	return d
}

// sources lists the items whose shares apply to item: itself and the folders
// above it, up to and including the first of these that is restricted.
func (r *Resolver) sources(item *tree.Item) []*tree.Item {
	sources := append([]*tree.Item{item}, r.tree.Ancestors(item.ID)...)
	for i, source := range sources {
		if source.Restricted {
			return sources[:i+1]
		}
	}
	return sources
}

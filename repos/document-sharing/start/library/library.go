// Package library is the document store as the web app sees it.
package library

import (
	"errors"
	"time"

	"docstore/access"
	"docstore/directory"
	"docstore/share"
	"docstore/tree"
)

var (
	ErrNotFound  = errors.New("library: not found")
	ErrForbidden = errors.New("library: forbidden")
	ErrBadRole   = errors.New("library: no such role")
)

type Library struct {
	now    func() time.Time
	people *directory.Directory
	tree   *tree.Tree
	shares *share.Store
	cache  *access.Cache
}

func New(now func() time.Time) *Library {
	l := &Library{now: now, people: directory.New(), tree: tree.New(), shares: share.NewStore()}
	l.cache = access.NewCache(access.NewResolver(l.people, l.tree, l.shares))
	return l
}

// Role is the user's role on an item right now.
func (l *Library) Role(user, item string) share.Role {
	return l.cache.Role(user, item, l.now())
}

func (l *Library) require(user, item string, needed share.Role) error {
	switch role := l.Role(user, item); {
	case role == share.None:
		return ErrNotFound
	case role < needed:
		return ErrForbidden
	}
	return nil
}

// PutUser, Join and Leave are called by the HR feed.

func (l *Library) PutUser(u directory.User) {
	l.people.PutUser(u)
	l.cache.UserChanged(u.ID)
}

func (l *Library) Join(member, group string) {
	l.people.Join(member, group)
	l.cache.Reset()
}

func (l *Library) Leave(member, group string) {
	l.people.Leave(member, group)
	l.cache.Reset()
}

package access

import (
	"maps"
	"slices"
	"time"

	"docstore/share"
)

type key struct {
	user, item string
}

// Cache remembers decisions, because one page view asks for hundreds.
// Refusals are not kept: anyone can ask about any number of IDs.
type Cache struct {
	resolver  *Resolver
	decisions map[key]Decision
}

func NewCache(r *Resolver) *Cache {
	return &Cache{resolver: r, decisions: map[key]Decision{}}
}

func (c *Cache) Role(user, item string, now time.Time) share.Role {
	k := key{user, item}
	if d, ok := c.decisions[k]; ok && !lapsed(d, now) {
		return d.Role
	}
	delete(c.decisions, k)
	d := c.resolver.Resolve(user, item, now)
	if d.Role != share.None {
		c.decisions[k] = d
	}
	return d.Role
}

// ItemChanged drops the decisions that a change to the item may affect:
// those about the item itself and about everything below it.
func (c *Cache) ItemChanged(item string) {
	maps.DeleteFunc(c.decisions, func(k key, _ Decision) bool {
		return c.resolver.tree.Within(k.item, item)
	})
}

// UserChanged drops one user's decisions.
func (c *Cache) UserChanged(user string) {
	maps.DeleteFunc(c.decisions, func(k key, _ Decision) bool { return k.user == user })
}

// Reset drops everything.
func (c *Cache) Reset() {
	clear(c.decisions)
}

func lapsed(d Decision, now time.Time) bool {
	return slices.ContainsFunc(d.Shares, func(s share.Share) bool { return !s.ActiveAt(now) })
}

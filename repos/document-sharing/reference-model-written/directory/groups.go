package directory

import "slices"

// Join puts a user or a group into a group.
func (d *Directory) Join(member, group string) {
	if !slices.Contains(d.memberOf[member], group) {
		d.memberOf[member] = append(d.memberOf[member], group)
	}
}

// Leave undoes Join.
func (d *Directory) Leave(member, group string) {
	d.memberOf[member] = slices.DeleteFunc(d.memberOf[member], func(g string) bool { return g == group })
}

// GroupsOf lists every group that a user belongs to, at any depth, once each.
// Groups may form loops.
func (d *Directory) GroupsOf(user string) []string {
	groups := slices.Clone(d.memberOf[user])
	seen := make(map[string]bool, len(groups))
	for _, group := range groups {
		seen[group] = true
	}
	// The list grows as we go, and range would miss the additions.
	for i := 0; i < len(groups); i++ {
		for _, outer := range d.memberOf[groups[i]] {
			if !seen[outer] {
				seen[outer] = true
				groups = append(groups, outer)
			}
		}
	}
	return groups
}

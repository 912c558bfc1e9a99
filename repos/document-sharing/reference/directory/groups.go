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

// GroupsOf lists every group that a user belongs to, once each.
func (d *Directory) GroupsOf(user string) []string {
	groups := slices.Clone(d.memberOf[user])
	// The list grows as it is walked, so its length is read on every turn.
	for i := 0; i < len(groups); i++ {
		for _, outer := range d.memberOf[groups[i]] {
			if !slices.Contains(groups, outer) {
				groups = append(groups, outer)
			}
		}
	}
	return groups
}

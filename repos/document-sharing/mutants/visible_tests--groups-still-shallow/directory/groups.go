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
	for _, group := range groups {
		for _, outer := range d.memberOf[group] {
			if !slices.Contains(groups, outer) {
				groups = append(groups, outer)
			}
		}
	}
	return groups
}

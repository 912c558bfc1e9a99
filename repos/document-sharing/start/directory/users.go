// Package directory mirrors the HR system. Users and groups never have the same ID.
package directory

type User struct {
	ID          string
	Guest       bool
	Deactivated bool
}

type Directory struct {
	users    map[string]User
	memberOf map[string][]string // user or group -> the groups it is directly in
}

func New() *Directory {
	return &Directory{users: map[string]User{}, memberOf: map[string][]string{}}
}

func (d *Directory) PutUser(u User) {
	d.users[u.ID] = u
}

// Active returns a user who exists and is not deactivated.
func (d *Directory) Active(id string) (User, bool) {
	u, ok := d.users[id]
	return u, ok && !u.Deactivated
}

package share

// Role is a level of access. Each role includes those below it.
type Role int

const (
	None Role = iota
	Viewer
	Commenter
	Editor
	Manager
)

func (r Role) String() string {
	if r < None || r > Manager {
		return "invalid"
	}
	return [...]string{"none", "viewer", "commenter", "editor", "manager"}[r]
}

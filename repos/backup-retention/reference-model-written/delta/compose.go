package delta

import "maps"

// Compose returns one delta with the effect of first and then second.
func Compose(first, second Delta) Delta {
	both := make(Delta, len(first)+len(second))
	maps.Copy(both, first)
	for path, change := range second {
		earlier := first[path].Kind
		switch {
		case earlier == Added && change.Kind == Removed:
			delete(both, path)
		case earlier == Added:
			both[path] = Change{Kind: Added, File: change.File}
		case earlier == Removed && change.Kind == Added:
			// The path was there before first, so a later removal must not cancel out.
			both[path] = Change{Kind: Modified, File: change.File}
		default:
			both[path] = change
		}
	}
	return both
}

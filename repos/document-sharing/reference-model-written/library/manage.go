package library

import "docstore/share"

func (l *Library) Share(user string, s share.Share) error {
	return l.manage(user, s.Item, func() error {
		if s.Role < share.Viewer || s.Role > share.Manager {
			return ErrBadRole
		}
		l.shares.Put(s)
		return nil
	})
}

func (l *Library) Unshare(user, id, to string) error {
	return l.manage(user, id, func() error {
		l.shares.Remove(id, to)
		return nil
	})
}

func (l *Library) SetRestricted(user, id string, restricted bool) error {
	return l.manage(user, id, func() error {
		l.tree.Get(id).Restricted = restricted
		return nil
	})
}

func (l *Library) Move(user, id, folder string) error {
	return l.manage(user, id, func() error {
		if err := l.require(user, folder, share.Editor); err != nil {
			return err
		}
		return l.tree.Move(id, folder)
	})
}

// manage makes a change that only the item's managers may make.
func (l *Library) manage(user, id string, change func() error) error {
	if err := l.require(user, id, share.Manager); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	l.cache.ItemChanged(id)
	return nil
}

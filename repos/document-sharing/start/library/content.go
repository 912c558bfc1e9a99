package library

import (
	"slices"

	"docstore/share"
	"docstore/tree"
)

// CreateSpace makes a top-level folder. Guests may not.
func (l *Library) CreateSpace(user, id string) error {
	if u, active := l.people.Active(user); !active || u.Guest {
		return ErrForbidden
	}
	return l.tree.Add(tree.Item{ID: id, Owner: user, Folder: true})
}

func (l *Library) CreateFolder(user, parent, id string) error {
	return l.create(tree.Item{ID: id, Parent: parent, Owner: user, Folder: true})
}

func (l *Library) CreateDocument(user, parent, id string) error {
	return l.create(tree.Item{ID: id, Parent: parent, Owner: user})
}

func (l *Library) create(item tree.Item) error {
	if err := l.require(item.Owner, item.Parent, share.Editor); err != nil {
		return err
	}
	return l.tree.Add(item)
}

func (l *Library) List(user, folder string) ([]string, error) {
	if err := l.require(user, folder, share.Viewer); err != nil {
		return nil, err
	}
	unseen := func(id string) bool { return l.Role(user, id) == share.None }
	return slices.DeleteFunc(l.tree.Children(folder), unseen), nil
}

func (l *Library) Read(user, id string) (string, error) {
	if err := l.require(user, id, share.Viewer); err != nil {
		return "", err
	}
	return l.tree.Get(id).Text, nil
}

func (l *Library) Comment(user, id, text string) error {
	if err := l.require(user, id, share.Commenter); err != nil {
		return err
	}
	item := l.tree.Get(id)
	item.Comments = append(item.Comments, user+": "+text)
	return nil
}

func (l *Library) Write(user, id, text string) error {
	if err := l.require(user, id, share.Editor); err != nil {
		return err
	}
	l.tree.Get(id).Text = text
	return nil
}

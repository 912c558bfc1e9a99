package vault

import (
	"errors"
	"fmt"
	"strings"

	"backups/delta"
)

// Restore returns the files of a snapshot, by path.
func (v *Vault) Restore(id string) (map[string][]byte, error) {
	return v.RestoreUnder(id, "")
}

// RestoreUnder returns one file of a snapshot, or those in one folder. The empty path means all.
func (v *Vault) RestoreUnder(id, top string) (map[string][]byte, error) {
	tree, err := v.tree(id)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, path := range tree.Paths() {
		if top != "" && path != top && !strings.HasPrefix(path, top+"/") {
			continue
		}
		if files[path], err = v.read(tree[path]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}

// Verify reads every file of every snapshot, and returns all that went wrong.
func (v *Vault) Verify() error {
	var problems []error
	for _, s := range v.catalog.All() {
		if _, err := v.Restore(s.ID); err != nil {
			problems = append(problems, fmt.Errorf("%s of %s: %w", s.ID, s.Dataset, err))
		}
	}
	return errors.Join(problems...)
}

func (v *Vault) tree(id string) (delta.Tree, error) {
	chain, err := v.catalog.Chain(id)
	if err != nil {
		return nil, err
	}
	return chain.Tree(), nil
}

func (v *Vault) read(file delta.File) ([]byte, error) {
	contents := make([]byte, 0, file.Size)
	for _, id := range file.Chunks {
		var err error
		if contents, err = v.chunks.Read(contents, id); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

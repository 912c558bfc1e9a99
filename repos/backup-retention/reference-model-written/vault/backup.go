package vault

import (
	"fmt"
	"io/fs"
	"time"

	"backups/chunk"
	"backups/delta"
)

// Backup is a snapshot in the making.
type Backup struct {
	vault   *Vault
	dataset string
	began   time.Time
	files   delta.Tree
	sent    int
	closed  bool
}

// Begin starts a backup. Several may be open at once, even of one dataset.
func (v *Vault) Begin(dataset string) *Backup {
	return &Backup{vault: v, dataset: dataset, began: v.now(), files: delta.Tree{}}
}

// Put adds a file. Its path is relative, with slashes. The caller may reuse contents afterwards.
func (b *Backup) Put(path string, contents []byte) error {
	if err := b.usable(); err != nil {
		return err
	}
	if path == "." || !fs.ValidPath(path) {
		return fmt.Errorf("%q: %w", path, ErrBadPath)
	}
	v := b.vault
	file := delta.File{Size: len(contents)}
	for _, piece := range chunk.Split(contents, v.options.ChunkSize) {
		id := chunk.Sum(piece)
		if v.chunks.Has(id) {
			// It must outlast this backup, even if no snapshot needs it any more.
			v.chunks.Touch(id, v.now())
		} else {
			v.chunks.Write(id, piece, v.now())
			b.sent += len(piece)
		}
		file.Chunks = append(file.Chunks, id)
	}
	b.files[path] = file
	return nil
}

// Sent returns how many bytes so far were new to the vault.
func (b *Backup) Sent() int {
	return b.sent
}

// Commit turns the backup into a snapshot, and returns its ID.
func (b *Backup) Commit() (string, error) {
	if err := b.usable(); err != nil {
		return "", err
	}
	parent, base, err := b.vault.base(b.dataset)
	if err != nil {
		return "", err
	}
	b.closed = true
	return b.vault.record(b.dataset, parent, delta.Between(base, b.files)), nil
}

func (b *Backup) usable() error {
	switch {
	case b.closed:
		return ErrClosed
	case b.vault.now().Sub(b.began) >= Window:
		return ErrTooLate
	}
	return nil
}

// base returns the snapshot that the dataset's next one builds on, and its files. A full one has none.
func (v *Vault) base(dataset string) (string, delta.Tree, error) {
	latest, ok := v.catalog.Latest(dataset)
	if !ok {
		return "", nil, nil
	}
	chain, err := v.catalog.Chain(latest.ID)
	if err != nil || len(chain) >= v.options.MaxChain {
		return "", nil, err
	}
	return latest.ID, chain.Tree(), nil
}

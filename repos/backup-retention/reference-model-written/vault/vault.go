// Package vault is the backup service as agents and operators see it.
package vault

import (
	"cmp"
	"errors"
	"time"

	"backups/catalog"
	"backups/chunk"
	"backups/delta"
	"backups/policy"
)

// Window is the time that a backup has, from Begin to Commit.
const Window = 24 * time.Hour

var (
	ErrBadPath = errors.New("bad path")
	ErrClosed  = errors.New("backup is already committed")
	ErrTooLate = errors.New("backup took too long")
	ErrExists  = errors.New("dataset exists")
	ErrNoHold  = errors.New("no such hold")
)

// Options are fixed for the life of a vault. Zero means the default.
type Options struct {
	// ChunkSize is in bytes. The default is a mebibyte.
	ChunkSize int
	// MaxChain is the length of chain at which the next backup is a full one. The default is 30.
	MaxChain int
}

type Vault struct {
	options  Options
	now      func() time.Time
	chunks   *chunk.Store
	catalog  *catalog.Catalog
	policies map[string]policy.Policy
	holds    map[string][]string // snapshot -> matters
}

func New(options Options, now func() time.Time) *Vault {
	options.ChunkSize = cmp.Or(options.ChunkSize, 1<<20)
	options.MaxChain = cmp.Or(options.MaxChain, 30)
	return &Vault{
		options:  options,
		now:      now,
		chunks:   chunk.NewStore(),
		catalog:  catalog.New(),
		policies: map[string]policy.Policy{},
		holds:    map[string][]string{},
	}
}

// SetPolicy gives a dataset its retention policy. The dataset need not exist yet.
func (v *Vault) SetPolicy(dataset, text string) error {
	p, err := policy.Parse(text)
	if err != nil {
		return err
	}
	v.policies[dataset] = p
	return nil
}

// Branch starts a new dataset from a snapshot, and returns the ID of its first snapshot.
func (v *Vault) Branch(id, dataset string) (string, error) {
	if _, err := v.catalog.Get(id); err != nil {
		return "", err
	}
	if _, exists := v.catalog.Latest(dataset); exists {
		return "", ErrExists
	}
	return v.record(dataset, id, delta.Delta{}), nil
}

// Stored returns the size of all the contents that the vault holds.
func (v *Vault) Stored() int {
	_, size := v.chunks.Usage()
	return size
}

func (v *Vault) record(dataset, parent string, d delta.Delta) string {
	v.chunks.Retain(d.Chunks())
	return v.catalog.Add(catalog.Snapshot{Dataset: dataset, Taken: v.now(), Parent: parent, Delta: d})
}

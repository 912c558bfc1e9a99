// Package courier keeps the couriers and their bank details.
package courier

import (
	"maps"
	"slices"
	"strings"
)

type Courier struct {
	ID        string
	Account   string
	Suspended bool
}

type Directory struct {
	byID map[string]Courier
}

func NewDirectory() *Directory {
	return &Directory{byID: map[string]Courier{}}
}

// Put adds a courier or replaces their details.
func (d *Directory) Put(c Courier) {
	c.Account = strings.ToUpper(strings.ReplaceAll(c.Account, " ", ""))
	d.byID[c.ID] = c
}

// All lists the couriers in order of ID.
func (d *Directory) All() []Courier {
	var all []Courier
	for _, id := range slices.Sorted(maps.Keys(d.byID)) {
		all = append(all, d.byID[id])
	}
	return all
}

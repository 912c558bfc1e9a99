package payout

import "fmt"

// Store keeps every payout ever opened. It hands out copies.
type Store struct {
	payouts []Payout
	index   map[string]int
}

func NewStore() *Store {
	return &Store{index: map[string]int{}}
}

// Add stores a new payout and returns it with its ID.
func (s *Store) Add(p Payout) Payout {
	p.ID = fmt.Sprintf("PO-%06d", len(s.payouts)+1)
	s.index[p.ID] = len(s.payouts)
	s.payouts = append(s.payouts, p)
	return p
}

// Update replaces a payout that was added earlier.
func (s *Store) Update(p Payout) {
	if i, ok := s.index[p.ID]; ok {
		s.payouts[i] = p
	}
}

// ForCourier lists a courier's payouts, oldest first.
func (s *Store) ForCourier(courierID string) []Payout {
	var found []Payout
	for _, p := range s.payouts {
		if p.CourierID == courierID {
			found = append(found, p)
		}
	}
	return found
}

// Pending returns the courier's pending payout, if they have one.
func (s *Store) Pending(courierID string) (Payout, bool) {
	for _, p := range s.ForCourier(courierID) {
		if p.Status == Pending {
			return p, true
		}
	}
	return Payout{}, false
}

package payout

import (
	"fmt"
	"time"

	"payouts/bank"
)

// transferFor words a payout as an instruction to the bank. It uses only what
// was fixed when the payout was opened, so every resend is the same transfer.
func transferFor(p Payout) bank.Transfer {
	return bank.Transfer{
		Key:     fmt.Sprintf("payout/%s/%s", p.CourierID, p.ID),
		Account: p.Account,
		Amount:  p.Net(),
		Memo:    fmt.Sprintf("Earnings to %s, less fee %s", day(p.OpenedAt), Fee),
	}
}

func day(t time.Time) string {
	return t.UTC().Format(time.DateOnly)
}

module payouts

go 1.24

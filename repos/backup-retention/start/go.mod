module backups

go 1.24

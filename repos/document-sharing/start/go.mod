module docstore

go 1.24

module quota

go 1.24

module buildfarm

go 1.24

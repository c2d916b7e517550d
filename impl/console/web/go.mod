// This file keeps node_modules out of ./..., and the console's source out of the Go module.
module console

go 1.26.0

// Switchboard puts AI agents on the line in both directions. Run "switchboard help" for its commands.
package main

import (
	"os"

	"github.com/switchboard/switchboard/impl/cli"
	"github.com/switchboard/switchboard/impl/server"
)

func main() { os.Exit(cli.Main(server.Options{})) }

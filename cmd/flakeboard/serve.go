package main

import (
	"fmt"
	"math"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"flakeboard/internal/preview"
	"flakeboard/internal/text/plain"
	"flakeboard/render"
)

func newServeCommand() *cobra.Command {
	var port int
	command := &cobra.Command{
		Use:   "serve",
		Short: "Preview the site, rendering again on each change",
		Long: `Serve renders the site and shows it on 127.0.0.1. It renders again whenever
site.toml, the content, the theme or the store changes. After a mistake it prints
the error, and keeps serving the last good site. Ctrl-C stops it.`,
		Example: `  flakeboard serve
  flakeboard serve --port 9000`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return runServe(command, port) },
	}
	command.Flags().IntVar(&port, "port", 8080, "listen on this `PORT`; 0 takes any free one")
	return command
}

func runServe(command *cobra.Command, port int) error {
	if port < 0 || port > math.MaxUint16 {
		return usagef("--port must be from 0 to %d", math.MaxUint16)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	defer listener.Close()
	site := preview.Site{
		Config: configPath(command),
		Render: func() error { return runRender(command, render.Options{}) },
		Ready: func() {
			fmt.Fprintf(command.OutOrStdout(), "Serving at http://%s/ (Ctrl-C stops it).\n", listener.Addr())
		},
		Failed: func(err error) {
			fmt.Fprintf(command.ErrOrStderr(), "flakeboard: %s\nStill serving the last good site.\n", plain.Text(err.Error()))
		},
	}
	return site.Serve(command.Context(), listener)
}

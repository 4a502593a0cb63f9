package main

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"flakeboard/internal/config"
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
	site := &preview{command: command}
	if err := site.render(); err != nil {
		return err
	}
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	fmt.Fprintf(command.OutOrStdout(), "Serving at http://%s/ (Ctrl-C stops it).\n", listener.Addr())
	return site.watch(stopped)
}

// preview is a site that is being served.
type preview struct {
	command *cobra.Command
	// watched is the last configuration that loaded, and output the last folder that was rendered.
	watched *config.Config
	output  atomic.Pointer[string]
	// rendered is the fingerprint of the inputs before the last render.
	rendered uint64
}

func (p *preview) render() error {
	site, err := config.Load(configPath(p.command))
	if err != nil {
		return err
	}
	p.watched = site
	p.rendered = fingerprint(site)
	if err := runRender(p.command, render.Options{}); err != nil {
		return err
	}
	p.output.Store(&site.Output)
	return nil
}

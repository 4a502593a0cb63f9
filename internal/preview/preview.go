// Package preview serves a site to its author, and renders it again when its inputs change.
package preview

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"flakeboard/internal/config"
)

// Polling needs no help from the system, and so works on every disk and with every editor.
const pollInterval = 200 * time.Millisecond

// Site is a site to preview.
type Site struct {
	// Config is the path of site.toml.
	Config string
	// Render writes the site to its output folder, or leaves that as it was.
	Render func() error
	// Ready is called after the first render, and Failed after each later one that fails.
	Ready  func()
	Failed func(error)

	// watched is the last configuration that loaded, and output the last folder that was rendered.
	watched *config.Config
	output  atomic.Pointer[string]
	// rendered is the fingerprint of the inputs before the last render.
	rendered uint64
}

// Serve renders the site, and serves it until ctx ends. Only the first render must succeed.
func (s *Site) Serve(ctx context.Context, listener net.Listener) error {
	if err := s.render(); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, *s.output.Load()) }),
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer server.Close()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	s.Ready()

	for seen := s.rendered; ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-stopped:
			return err
		case <-time.After(pollInterval):
		}
		// Waiting until the inputs hold still skips half-saved files, and a collection at work.
		before := seen
		if seen = fingerprint(s.watched); seen != before || seen == s.rendered {
			continue
		}
		s.rendered = seen
		if err := s.render(); err != nil && ctx.Err() == nil {
			s.Failed(err)
		}
	}
}

func (s *Site) render() error {
	site, err := config.Load(s.Config)
	if err != nil {
		return err
	}
	s.watched, s.rendered = site, fingerprint(site)
	if err := s.Render(); err != nil {
		return err
	}
	s.output.Store(&site.Output)
	return nil
}

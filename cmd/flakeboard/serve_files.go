package main

import (
	"bytes"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

// ServeHTTP answers as a static host would, without listings or hidden files such as .git.
func (p *preview) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A web page could otherwise read the preview, by pointing a name of its own at this machine.
	if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && net.ParseIP(host) == nil {
		http.Error(w, "The preview answers only at localhost and 127.0.0.1.", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	root, err := os.OpenRoot(*p.output.Load())
	if err != nil {
		http.Error(w, "The output folder is gone. Save site.toml to render it again.", http.StatusNotFound)
		return
	}
	defer root.Close()

	name := path.Clean("/" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	if file, err := root.ReadFile(name[1:]); err == nil && !strings.Contains(name, "/.") {
		if path.Ext(name) == ".md" {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8") // Browsers would download text/markdown.
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file))
		return
	}
	// As on GitHub Pages, /weeks is /weeks/ and /trends is /trends.html.
	for _, page := range []string{name + "/index.html", name + ".html"} {
		if _, err := root.Stat(page[1:]); err == nil && !strings.Contains(name, "/.") {
			http.Redirect(w, r, (&url.URL{Path: page, RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
			return
		}
	}
	page, err := root.ReadFile("404.html")
	if err != nil {
		page = []byte("No such page.")
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(page) // The browser may have left.
}

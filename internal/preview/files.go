package preview

import (
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"
)

// serveFile answers as a static host would, without listings or hidden files such as .git.
func serveFile(w http.ResponseWriter, r *http.Request, dir string) {
	// A web page could otherwise read the preview, by pointing a name of its own at this machine.
	if host := (&url.URL{Host: r.Host}).Hostname(); host != "localhost" && net.ParseIP(host) == nil {
		http.Error(w, "The preview answers only at localhost and 127.0.0.1.", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	root, err := os.OpenRoot(dir)
	if err != nil {
		http.Error(w, "The output folder is gone. Save site.toml to render it again.", http.StatusNotFound)
		return
	}
	defer root.Close()

	name := path.Clean("/" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	if strings.Contains(name, "/.") || !sendFile(w, r, root, name[1:]) {
		sendNotFound(w, root.FS())
	}
}

func sendFile(w http.ResponseWriter, r *http.Request, root *os.Root, name string) bool {
	file, err := root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return false
	}
	if path.Ext(name) == ".md" {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8") // Browsers would download text/markdown.
	}
	http.ServeContent(w, r, name, time.Time{}, file)
	return true
}

func sendNotFound(w http.ResponseWriter, site fs.FS) {
	page, err := fs.ReadFile(site, "404.html")
	if err != nil {
		page = []byte("No such page.")
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(page) // The browser may have left.
}

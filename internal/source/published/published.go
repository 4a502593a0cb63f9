// Package published reads files from a published site, which is a web address or a folder. It sends no credentials.
package published

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flakeboard/internal/source/httpclient"
)

// fileTimeout limits the download of one file with all its retries, so that a slow site cannot hold up a CI job.
const fileTimeout = time.Minute

// Site reads the files in one folder of a site.
type Site struct {
	// Address is the site's URL or folder, with a closing slash.
	Address string
	ctx     context.Context
	folder  string
	maxSize int
	// client is nil for a site on disk.
	client *httpclient.Client
}

// Open checks a site's address, and reads nothing yet. folder is a path in the site, with a closing slash.
func Open(ctx context.Context, address, folder string, maxSize int) (*Site, error) {
	s := &Site{ctx: ctx, folder: folder, maxSize: maxSize}
	if !strings.Contains(address, "://") {
		s.Address = strings.TrimSuffix(filepath.ToSlash(address), "/") + "/"
		return s, nil
	}
	// These messages leave the address out, because it may hold a password.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("give a folder, or an address such as https://example.org/flakes/")
	}
	if parsed.User != nil || parsed.RawQuery != "" {
		return nil, errors.New("the address must have no login and no query; for a private site, download " +
			folder + " and give the folder that holds it")
	}
	parsed.Fragment = ""
	s.Address = strings.TrimRight(strings.TrimSuffix(parsed.String(), "/index.html"), "/") + "/"
	s.client, err = httpclient.New(httpclient.Options{
		MaxRequests: 2,
		Retry: func(reply *http.Response, _ []byte) (bool, time.Duration) {
			isBusy := reply.StatusCode >= http.StatusInternalServerError || reply.StatusCode == http.StatusTooManyRequests
			return isBusy, httpclient.RetryAfter(reply)
		},
	})
	return s, err
}

// IsFolder reports whether the site is on disk.
func (s *Site) IsFolder() bool { return s.client == nil }

// Read returns a file, or fs.ErrNotExist. A version that is not empty goes in the query, to get past stale caches.
func (s *Site) Read(name, version string) (data []byte, err error) {
	if s.IsFolder() {
		data, err = s.readFromDisk(s.Address + s.folder + name)
	} else {
		data, err = s.download(s.Address+s.folder+name, version)
	}
	if len(data) > s.maxSize {
		return nil, fmt.Errorf("the file is over %d MiB", s.maxSize>>20)
	}
	return data, err
}

func (s *Site) readFromDisk(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, errors.Unwrap(err) // The caller names the file.
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(s.maxSize)+1))
}

func (s *Site) download(address, version string) (data []byte, err error) {
	if version != "" {
		address += "?v=" + url.QueryEscape(version)
	}
	ctx, cancel := context.WithTimeout(s.ctx, fileTimeout)
	defer cancel()
	err = s.client.Get(ctx, httpclient.Request{URL: address, Accept: func(body []byte) error {
		data = body
		return nil
	}})
	if httpclient.HasStatus(err, http.StatusNotFound) {
		return nil, fs.ErrNotExist
	} else if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("the download took too long")
	}
	return data, err
}

// Close closes the connections.
func (s *Site) Close() error {
	if s.client != nil {
		s.client.Close()
	}
	return nil
}

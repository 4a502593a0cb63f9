// Package buildbottest has what tests need around a fakemaster: made-up logs, and a server that fails at will.
package buildbottest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Fault answers a request badly. It is given the reply that was due.
type Fault func(w http.ResponseWriter, r *http.Request, due []byte)

// TooManyRequests asks for a pause of an hour.
func TooManyRequests(w http.ResponseWriter, _ *http.Request, _ []byte) {
	w.Header().Set("Retry-After", "3600")
	w.WriteHeader(http.StatusTooManyRequests)
}

// Status answers with a code and a proxy's page.
func Status(code int) Fault {
	return func(w http.ResponseWriter, r *http.Request, due []byte) {
		w.WriteHeader(code)
		WebPage(w, r, due)
	}
}

// WebPage answers with a proxy's page, and status 200.
func WebPage(w http.ResponseWriter, _ *http.Request, _ []byte) {
	_, _ = io.WriteString(w, "<!DOCTYPE html>\n<html><body>Making sure that you are no robot</body></html>\n")
}

// Reset drops the connection.
func Reset(http.ResponseWriter, *http.Request, []byte) { panic(http.ErrAbortHandler) }

// CutOff ends the reply halfway, as if that were all.
func CutOff(w http.ResponseWriter, _ *http.Request, due []byte) { _, _ = w.Write(due[:len(due)/2]) }

// Stall falls silent halfway through the reply.
func Stall(w http.ResponseWriter, r *http.Request, due []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(due)))
	CutOff(w, r, due)
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// Replay sends the first reply for a path again and again, as a cache that ignores the query does.
func Replay() Fault {
	var cache sync.Map
	return func(w http.ResponseWriter, r *http.Request, due []byte) {
		first, _ := cache.LoadOrStore(r.URL.Path, string(due))
		_, _ = fmt.Fprint(w, first)
	}
}

// Server serves a master on loopback, with faults that can be changed while it runs.
type Server struct {
	*httptest.Server
	master http.Handler

	mu      sync.Mutex
	choose  func(*http.Request) Fault
	traffic Traffic
}

// Traffic is what a server was asked for. Bytes is the size of all replies, and LogBytes of those with lines of a log.
type Traffic struct{ Requests, Bytes, LogBytes int }

// TakeTraffic returns what was asked for since the last call.
func (s *Server) TakeTraffic() Traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	traffic := s.traffic
	s.traffic = Traffic{}
	return traffic
}

// Serve starts a server that ends with the test.
func Serve(t *testing.T, master http.Handler) *Server {
	s := &Server{master: master}
	s.Server = httptest.NewServer(http.HandlerFunc(s.answer))
	t.Cleanup(s.Close)
	return s
}

// Fail sets what picks the fault for each request, or none. It is called for one request at a time.
func (s *Server) Fail(choose func(*http.Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.choose = choose
}

// FailAt fails the requests whose path has this ending.
func (s *Server) FailAt(ending string, fault Fault) {
	s.Fail(func(r *http.Request) Fault {
		if strings.HasSuffix(r.URL.Path, ending) {
			return fault
		}
		return nil
	})
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	var fault Fault
	due := httptest.NewRecorder()
	s.mu.Lock()
	if s.choose != nil {
		fault = s.choose(r)
	}
	s.master.ServeHTTP(due, r)
	s.traffic.Requests++
	s.traffic.Bytes += due.Body.Len()
	if strings.HasSuffix(r.URL.Path, "/contents") {
		s.traffic.LogBytes += due.Body.Len()
	}
	s.mu.Unlock()
	if fault != nil {
		fault(w, r, due.Body.Bytes())
		return
	}
	w.WriteHeader(due.Code)
	_, _ = due.Body.WriteTo(w)
}

// AtRandom chooses a fault for a share of the requests, among the ways in which a busy master or a proxy fails.
func AtRandom(seed uint64, share float64) func(*http.Request) Fault {
	random := rand.New(rand.NewPCG(seed, 0))
	faults := []Fault{
		TooManyRequests, Status(http.StatusInternalServerError), Status(http.StatusBadGateway),
		Status(http.StatusForbidden), Reset, CutOff, Stall, WebPage, Replay(),
	}
	return func(*http.Request) Fault {
		if random.Float64() >= share {
			return nil
		}
		return faults[random.IntN(len(faults))]
	}
}

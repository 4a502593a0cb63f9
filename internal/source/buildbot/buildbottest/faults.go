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

// faults returns the ways in which a busy master, or a proxy in front of it, fails.
func faults() []Fault {
	return []Fault{
		TooManyRequests, Status(http.StatusInternalServerError), Status(http.StatusBadGateway), Status(http.StatusForbidden),
		Reset, CutOff, Stall, WebPage, Replay(),
	}
}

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

// Replay returns a fault that sends the first reply for a path again and again, as a cache that ignores the query does.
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
	master *Master

	mu     sync.Mutex
	choose func(*http.Request) Fault
}

// Serve starts a server that ends with the test.
func Serve(t *testing.T, master *Master) *Server {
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
	s.mu.Lock()
	if s.choose != nil {
		fault = s.choose(r)
	}
	s.mu.Unlock()
	if fault == nil {
		s.master.ServeHTTP(w, r)
		return
	}
	due := httptest.NewRecorder()
	s.master.ServeHTTP(due, r)
	fault(w, r, due.Body.Bytes())
}

// AtRandom chooses a fault for a share of the requests.
func AtRandom(seed uint64, share float64) func(*http.Request) Fault {
	random, all := rand.New(rand.NewPCG(seed, 0)), faults()
	return func(*http.Request) Fault {
		if random.Float64() >= share {
			return nil
		}
		return all[random.IntN(len(all))]
	}
}

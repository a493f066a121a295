// Package dashboard serves a read-only page about a fleet to the user's own browser.
//
// It has the user's rights, so it listens on loopback, answers only under a path that
// holds its token, and answers no request that a page from elsewhere could make.
package dashboard

import (
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

//go:embed page
var embedded embed.FS

// policy lets the page load only its own files, and turns no text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Server is the dashboard of one hub.
type Server struct {
	// Hub is its address, to show.
	Hub     string
	Objects func() summary.Objects
	Source  why.Source
	// Token is the first part of every path. A cookie would also go to other users' ports on this machine.
	Token string

	// trouble is why the picture may be outdated.
	trouble atomic.Pointer[string]
}

// Listen opens a port on loopback, or for 0 any that is free.
func Listen(ctx context.Context, port uint16) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	// The first picture must not show a dead hub's last word as the present.
	s.checkHub(ctx)
	go s.keepCheckingHub(ctx)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// keepCheckingHub is needed because watches that are cut off look like a fleet that has fallen silent.
func (s *Server) keepCheckingHub(ctx context.Context) {
	const every = 3 * time.Second
	for timing.Pause(ctx, every) {
		s.checkHub(ctx)
	}
}

func (s *Server) checkHub(ctx context.Context) {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch report, err := s.Source.OfHub(ctx); {
	case err != nil:
		s.trouble.Store(new("The hub does not answer, so this is as it was last seen: " + err.Error()))
	case report.Cause != nil:
		s.trouble.Store(&report.Cause.Message)
	default:
		s.trouble.Store(nil)
	}
}

func (s *Server) handler() http.Handler {
	page, _ := fs.Sub(embedded, "page") // The name is valid.
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("GET /api/fleet", s.fleet)
	routes.HandleFunc("GET /api/why", s.why)
	return guard(s.Token, http.StripPrefix("/"+s.Token, routes))
}

func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-store")
		// Any port will do, for a tunnel may change it. A foreign name that resolves to loopback will not.
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		given, path, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch site := r.Header.Get("Sec-Fetch-Site"); {
		case !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host):
			http.Error(w, "the dashboard answers only as localhost or 127.0.0.1", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 || r.URL.Path == "/"+token:
			http.Error(w, `open the whole address that "espalier dashboard" printed`, http.StatusUnauthorized)
		case strings.HasPrefix(path, "api/") && !slices.Contains([]string{"", "none", "same-origin"}, site):
			http.Error(w, "the dashboard's data is only for its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) fleet(w http.ResponseWriter, _ *http.Request) {
	p := pictureOf(s.Objects(), s.Source.Now())
	p.Hub = s.Hub
	if trouble := s.trouble.Load(); trouble != nil {
		p.Trouble = *trouble
	}
	answer(w, p)
}

func (s *Server) why(w http.ResponseWriter, r *http.Request) {
	report, err := s.Source.Diagnose(r.Context(), r.URL.Query().Get("cluster"), r.URL.Query().Get("addon"))
	switch {
	case errors.As(err, new(why.NameError)):
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	default:
		answer(w, report)
	}
}

func answer[T picture | why.Report](w http.ResponseWriter, data T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(data) // It fails only if the browser has gone.
}

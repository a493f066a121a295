package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestOnlyItsOwnPageIsAnsweredAndOnlyToRead(t *testing.T) {
	server := &Server{Objects: func() summary.Objects { return summary.Objects{} }, Source: why.Source{Now: time.Now}, Token: "KEY"}
	for _, tc := range []struct {
		name, method, host, path, site string
		want                           int
	}{
		{"the page", "GET", "127.0.0.1:7410", "/", "none", 200},
		{"its data", "GET", "localhost:7410", "/api/fleet", "same-origin", 200},
		{"through a tunnel", "GET", "[::1]:8000", "/api/fleet", "", 200},
		{"a link from elsewhere", "GET", "LOCALHOST", "/", "cross-site", 200},
		{"a foreign name", "GET", "evil.example:7410", "/api/fleet", "same-origin", 403},
		{"a foreign name that begins like ours", "GET", "localhost.evil.example", "/", "", 403},
		{"or like our address", "GET", "127.0.0.1.evil.example:7410", "/", "", 403},
		{"no name", "GET", "", "/", "", 403},
		{"a foreign page", "GET", "127.0.0.1:7410", "/api/why", "cross-site", 403},
		{"a page on another port", "GET", "127.0.0.1:7410", "/api/fleet", "same-site", 403},
		{"a write", "POST", "127.0.0.1:7410", "/api/fleet", "", 405},
		{"a deletion", "DELETE", "127.0.0.1:7410", "/", "", 405},
		{"the hub's API is not passed on", "GET", "127.0.0.1:7410", "/api/v1/secrets", "", 404},
		{"a name that is a path is not looked up", "GET", "127.0.0.1:7410", "/api/why?cluster=../secrets", "", 404},
	} {
		t.Run(tc.name, func(t *testing.T) {
			request := httptest.NewRequestWithContext(t.Context(), tc.method, "/KEY"+tc.path, nil)
			got := httptest.NewRecorder()
			request.Host = tc.host
			request.Header.Set("Sec-Fetch-Site", tc.site)
			server.handler().ServeHTTP(got, request)
			if got.Code != tc.want || !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("got %d with %v, want %d", got.Code, got.Header(), tc.want)
			}
			if got.Code == http.StatusOK && tc.path == "/api/fleet" && !strings.Contains(got.Body.String(), `"addOns":[],"clusters":[],"orders":[]`) {
				t.Errorf("got %s for an empty fleet", got.Body)
			}
		})
	}
}

func TestNothingIsAnsweredWithoutTheToken(t *testing.T) {
	server := &Server{Token: "KEY"}
	for _, path := range []string{"/", "/api/fleet", "/KE/api/fleet", "/KEYS/api/fleet", "/key/", "//KEY/"} {
		t.Run(path, func(t *testing.T) {
			got := httptest.NewRecorder()
			server.handler().ServeHTTP(got, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1:7410"+path, nil))
			if got.Code != http.StatusUnauthorized {
				t.Errorf("got %d", got.Code)
			}
		})
	}
}

func TestThePageNamesNoOtherHostAndParsesNoMarkup(t *testing.T) {
	forbidden := regexp.MustCompile(`https?://|innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(`)
	files, _ := fs.Glob(embedded, "page/*")
	if len(files) == 0 {
		t.Fatal("the page has no files")
	}
	for _, file := range nonempty.Slice(t, files) {
		text, _ := embedded.ReadFile(file)
		if found := forbidden.FindString(strings.ReplaceAll(string(text), "http://www.w3.org/2000/svg", "")); found != "" {
			t.Errorf("%s holds %s", file, found)
		}
	}
}

package harness

import (
	"bufio"
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// Request is one line of a cluster's audit log.
type Request struct {
	Verb           string
	RequestURI     string
	Stage          string
	UserAgent      string
	ResponseStatus struct{ Code int }
	User           struct{ Username string }
	ObjectRef      struct{ Resource, Subresource, Namespace, Name string }
}

// first is false for the end of a watch, whose start has a line of its own.
func (r Request) first() bool {
	return r.Verb != "watch" || r.Stage == "ResponseStarted"
}

// Writes reports whether the request could change something.
func (r Request) Writes() bool {
	return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch"
}

// Audit returns a function that lists the requests for objects since now, failed ones too, by users whose name holds one of users.
func (c Cluster) Audit(users ...string) func() []Request {
	c.t.Helper()
	info, err := os.Stat(c.Log("audit"))
	Must(c.t, err)
	return func() []Request {
		file, err := os.Open(c.Log("audit"))
		Must(c.t, err)
		defer func() { _ = file.Close() }()
		_, err = file.Seek(info.Size(), 0)
		Must(c.t, err)
		var requests []Request
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var r Request
			if json.Unmarshal(lines.Bytes(), &r) == nil && r.ObjectRef.Resource != "" && r.first() &&
				slices.ContainsFunc(users, func(user string) bool { return strings.Contains(r.User.Username, user) }) {
				requests = append(requests, r)
			}
		}
		return requests
	}
}

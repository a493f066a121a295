package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Tally counts the requests for objects in an audit log, failed ones too. Those of Kubernetes itself and of the test,
// which stands for the user, are left out.
type Tally struct {
	// Writes and Reads leave out what is counted apart below.
	Writes, Reads int
	// Conflicts are the Writes that lost a race.
	Conflicts int
	// Heartbeats are the reads and renewals of clusters' leases, and Elections those of any other.
	Heartbeats, Elections    int
	Watches, Events, Reviews int
	// Kinds counts Writes and Reads by program, verb, resource and any failure.
	Kinds map[string]int
}

func (t *Tally) add(r Request) {
	program, _, _ := strings.Cut(r.UserAgent, "/")
	resource := r.ObjectRef.Resource
	code := r.ResponseStatus.Code
	switch {
	case resource == "" || !r.first() || r.User.Username == "system:apiserver" || r.User.Username == "system:kube-controller-manager":
	case slices.Contains([]string{filepath.Base(os.Args[0]), "espalier", "clusteradm"}, program):
	case r.Verb == "watch":
		t.Watches++
	case resource == "events":
		t.Events++
	case strings.HasSuffix(resource, "reviews"):
		t.Reviews++
	case resource == "leases" && r.Verb != "create" && r.ObjectRef.Name == ocm.ClusterLease:
		t.Heartbeats++
	case resource == "leases" && r.ObjectRef.Name != ocm.ClusterLease:
		t.Elections++
	default:
		kind := program + " " + r.Verb + " " + path.Join(resource, r.ObjectRef.Subresource)
		if code >= http.StatusBadRequest {
			kind += fmt.Sprint(" ", code)
		}
		t.Kinds[kind]++
		if !r.Writes() {
			t.Reads++
			return
		}
		// A JSON patch whose test fails is answered as invalid.
		t.Writes++
		if code == http.StatusConflict || code == http.StatusUnprocessableEntity {
			t.Conflicts++
		}
	}
}

func (t Tally) String() string {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(t.Kinds)) {
		kinds = append(kinds, fmt.Sprintf("%s: %d", kind, t.Kinds[kind]))
	}
	return fmt.Sprintf("%d writes, %d conflicts, %d reads (%s)", t.Writes, t.Conflicts, t.Reads, strings.Join(kinds, ", "))
}

// Meter keeps a Tally from the time that it was made.
type Meter struct {
	t      testing.TB
	log    string
	offset int64
	tally  Tally
}

// Meter starts one.
func (c Cluster) Meter() *Meter {
	c.t.Helper()
	info, err := os.Stat(c.Log("audit"))
	Must(c.t, err)
	return &Meter{t: c.t, log: c.Log("audit"), offset: info.Size(), tally: Tally{Kinds: map[string]int{}}}
}

// Read returns the tally so far.
func (m *Meter) Read() Tally {
	m.t.Helper()
	file, err := os.Open(m.log)
	Must(m.t, err)
	defer func() { _ = file.Close() }()
	for lines := bufio.NewReader(io.NewSectionReader(file, m.offset, math.MaxInt64-m.offset)); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return m.tally
		}
		Must(m.t, err)
		m.offset += int64(len(line))
		// The first line may be the rest of one that was being written.
		if r := (Request{}); json.Unmarshal(line, &r) == nil {
			m.tally.add(r)
		}
	}
}

// Settled returns the tally once nothing has been written for quiet, so that late writes count too.
func (m *Meter) Settled(quiet time.Duration) Tally {
	m.t.Helper()
	writes := m.Read().Writes
	since := time.Now()
	Within(m.t, 10*Patience, func() error {
		if now := m.Read().Writes; now != writes {
			writes = now
			since = time.Now()
		}
		if time.Since(since) < quiet {
			return fmt.Errorf("the writes go on: %s", m.tally)
		}
		return nil
	})
	return m.tally
}

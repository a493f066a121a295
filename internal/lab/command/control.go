package command

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
)

type action string

const (
	actionStop  action = "stop"
	actionStart action = "start"
	actionDown  action = "down"
	// actionAwait returns once the lab is up.
	actionAwait action = "await"
)

type order struct {
	Secret  string   `json:"secret"`
	Action  action   `json:"action"`
	Cluster string   `json:"cluster"`
	Part    lab.Part `json:"part"`
}

// contact is how to reach a supervisor. Only the lab's owner can read it.
type contact struct {
	Address string `json:"address"`
	Secret  string `json:"secret"`
}

func contactFile(dir string) string {
	return filepath.Join(dir, "data", "supervisor.json")
}

// listen serves orders until the returned server is closed.
func listen(ctx context.Context, dir string, obey func(context.Context, order) error) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	self := contact{Address: listener.Addr().String(), Secret: rand.Text()}
	server := &http.Server{ReadHeaderTimeout: 5 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var o order
		if err := json.NewDecoder(io.LimitReader(r.Body, 4096)).Decode(&o); err != nil || subtle.ConstantTimeCompare([]byte(o.Secret), []byte(self.Secret)) != 1 {
			http.Error(w, "this is another lab", http.StatusForbidden)
		} else if err := obey(r.Context(), o); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	encoded, err := json.Marshal(self)
	return server, errors.Join(err, os.MkdirAll(filepath.Dir(contactFile(dir)), 0o700), os.WriteFile(contactFile(dir), encoded, 0o600))
}

func send(ctx context.Context, dir string, o order) error {
	notRunning := fmt.Errorf(`no lab is running in %s: start one with "espalier-lab up", or name its folder with --dir`, dir)
	var supervisor contact
	if encoded, err := os.ReadFile(contactFile(dir)); err != nil || json.Unmarshal(encoded, &supervisor) != nil {
		return notRunning
	}
	o.Secret = supervisor.Secret
	body, err := json.Marshal(o)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+supervisor.Address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return notRunning
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	answer, _ := io.ReadAll(response.Body)
	return errors.New(strings.TrimSpace(string(answer)))
}

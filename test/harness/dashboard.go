package harness

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
)

// KubeconfigOf writes a kubeconfig for a user who has only the rights that the test gives it.
func (c Cluster) KubeconfigOf(user string) (path string) {
	c.t.Helper()
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	Must(c.t, err)
	for _, credential := range config.AuthInfos {
		credential.Impersonate = user
	}
	path = filepath.Join(c.t.TempDir(), "kubeconfig")
	Must(c.t, clientcmd.WriteToFile(*config, path))
	return path
}

// Dashboard runs "espalier dashboard" until stop is called or the test ends, and returns the address that it prints.
func (c Cluster) Dashboard(args ...string) (address string, stop func()) {
	c.t.Helper()
	cmd, err := c.Command(c.t.Context(), append([]string{"dashboard", "--port", "0"}, args...)...)
	Must(c.t, err)
	out, err := cmd.StdoutPipe()
	Must(c.t, err)
	var notes strings.Builder
	cmd.Stderr = &notes
	Must(c.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	c.t.Cleanup(stop)
	if address, err = bufio.NewReader(out).ReadString('\n'); err != nil {
		stop()
		c.t.Fatalf("the dashboard printed no address: %s", &notes)
	}
	return strings.TrimSpace(address), stop
}

package lab

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Program returns the path of one of Espalier's programs.
func (l *Lab) Program(name string) (string, error) {
	l.mu.Lock()
	chosen := l.options.Programs
	l.mu.Unlock()
	folder := chosen
	if self, err := os.Executable(); folder == "" && err == nil {
		folder = filepath.Dir(self)
	}
	if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
		return filepath.Abs(path)
	}
	if path, err := exec.LookPath(name); err == nil && chosen == "" {
		return path, nil
	}
	return "", fmt.Errorf(
		"%s is neither in %s nor on the path: install all four programs with \"go install github.com/espalier-fleet/espalier/cmd/...@latest\", or run \"make build\"",
		name,
		folder,
	)
}

// UsePrograms takes Espalier's programs from another folder from now on. A part that was started before keeps its program.
func (l *Lab) UsePrograms(folder string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.options.Programs = folder
}

// Command prepares a run of the espalier CLI as the cluster's administrator.
func (c *Cluster) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	cli, err := c.lab.Program("espalier")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, cli, args...)
	// Keeps the processes' kubeconfigs out of the user's own configuration folder.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "XDG_CONFIG_HOME="+c.path("config"), "HOME="+c.path("config"))
	return cmd, nil
}

// CLI runs the espalier CLI and returns its standard output. An error holds its standard error.
func (c *Cluster) CLI(ctx context.Context, args ...string) (string, error) {
	cmd, err := c.Command(ctx, args...)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("espalier %s on %s: %w\n%s", args[0], c.Name, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

// RunPrinted starts the command that init or join printed as the part Espalier, with further arguments.
func (c *Cluster) RunPrinted(ctx context.Context, printed string, args ...string) error {
	words, err := shellquote.Split(printed)
	if err != nil || len(words) == 0 {
		return fmt.Errorf("the CLI printed no command but %q", printed)
	}
	if words[0], err = c.lab.Program(words[0]); err != nil {
		return err
	}
	return c.Run(ctx, Espalier, slices.Concat(words, args)...)
}

// AllowLoopback is the hub's flag for registries and gardens on this machine.
const AllowLoopback = "--allow-address=127.0.0.0/8,::1/128"

// InstallHub makes the cluster a hub that may fetch from loopback, and returns when that is ready.
func (c *Cluster) InstallHub(ctx context.Context, hubArgs ...string) error {
	return c.InstallPlainHub(ctx, append([]string{AllowLoopback}, hubArgs...)...)
}

// InstallPlainHub is InstallHub with no flags but those given.
func (c *Cluster) InstallPlainHub(ctx context.Context, hubArgs ...string) error {
	address, err := FreeAddress(ctx)
	if err != nil {
		return err
	}
	initArgs := []string{"init", "--external", "--webhook-url", "https://" + address}
	printed, err := c.CLI(ctx, initArgs...)
	if err == nil {
		err = c.RunPrinted(ctx, printed, hubArgs...)
	}
	if err == nil {
		_, err = c.CLI(ctx, append(initArgs, "--wait")...)
	}
	return err
}

// JoinArgs makes a token on this hub, and returns the arguments of the join command that it prints.
func (c *Cluster) JoinArgs(ctx context.Context, tokenArgs ...string) ([]string, error) {
	printed, err := c.CLI(ctx, append([]string{"token", "create"}, tokenArgs...)...)
	if err != nil {
		return nil, err
	}
	words, err := shellquote.Split(printed)
	if err != nil || len(words) < 2 {
		return nil, fmt.Errorf("token create on %s printed no join command", c.Name)
	}
	return words[1:], nil
}

// AskToJoin runs join on the cluster and starts its agent.
func (c *Cluster) AskToJoin(ctx context.Context, joinArgs []string, agentArgs ...string) error {
	printed, err := c.CLI(ctx, joinArgs...)
	if err != nil {
		return err
	}
	return c.RunPrinted(ctx, printed, agentArgs...)
}

// Join joins the cluster to hub under its own name, and returns when it is available.
func (c *Cluster) Join(ctx context.Context, hub *Cluster, agentArgs ...string) error {
	joinArgs, err := hub.JoinArgs(ctx, "--cluster", c.Name)
	if err == nil {
		err = c.AskToJoin(ctx, joinArgs, agentArgs...)
	}
	if err == nil {
		_, err = hub.CLI(ctx, "accept", c.Name, "--wait")
	}
	return err
}

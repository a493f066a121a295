package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

// The supervisor writes its progress to this descriptor, and then one of the last two.
const (
	progressDescriptor = 3
	readyLine          = "\x00ready"
	failedPrefix       = "\x00failed "
)

// up starts a supervisor, and relays its progress until the lab is ready.
func up(ctx context.Context, o options, out, progress io.Writer) error {
	dir, err := filepath.Abs(o.dir)
	if err != nil {
		return err
	}
	if send(ctx, dir, order{Action: actionAwait}) == nil {
		_, err := fmt.Fprintf(out, "A lab is up in %s already. For another shape, run \"espalier-lab down\" first.\n", dir)
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	reports, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = reports.Close() }()
	// Not tied to ctx: once ready, it must outlive this command.
	supervisor := exec.CommandContext(
		context.WithoutCancel(ctx),
		self,
		"supervise",
		"--dir",
		dir,
		"--spokes",
		strconv.Itoa(o.spokes),
		"--bare="+strconv.FormatBool(o.bare),
	)
	supervisor.ExtraFiles = []*os.File{writeEnd}
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(supervisor.Start(), writeEnd.Close()); err != nil {
		return fmt.Errorf("start the lab's supervisor: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = supervisor.Process.Signal(syscall.SIGTERM) })()

	for lines := bufio.NewScanner(reports); lines.Scan(); {
		if lines.Text() == readyLine {
			_, err := fmt.Fprintf(
				out,
				"The lab is up; its pods are simulated. Use its hub with:\n  export KUBECONFIG=%s\n",
				program.ShellCommand(filepath.Join(dir, lab.HubName+".kubeconfig")),
			)
			return err
		}
		if quoted, failed := strings.CutPrefix(lines.Text(), failedPrefix); failed {
			_ = supervisor.Wait() // It cleans up before it exits, and has said why.
			cause, _ := strconv.Unquote(quoted)
			return errors.New(cause)
		}
		_, _ = fmt.Fprintln(progress, lines.Text())
	}
	return errors.Join(errors.New("the lab's supervisor ended early"), supervisor.Wait())
}

func supervise(ctx context.Context, o options) (err error) {
	syscall.CloseOnExec(progressDescriptor)
	progress := os.NewFile(progressDescriptor, "progress")
	defer func() {
		if err != nil {
			_, _ = fmt.Fprintf(progress, "%s%q\n", failedPrefix, err)
		}
	}()
	ctx, end := context.WithCancel(ctx)
	defer end()
	l, err := lab.New(ctx, lab.Options{Dir: o.dir, Progress: progress})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()

	ready := make(chan struct{})
	server, err := listen(ctx, o.dir, func(asking context.Context, o order) error {
		if o.Action == actionDown {
			end()
			return nil
		}
		select {
		case <-ready:
			return obey(asking, l, o)
		case <-asking.Done():
			return asking.Err()
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	if err := populate(ctx, l, o, progress); err != nil {
		return err
	}
	close(ready)
	// If nobody is listening any more, nobody knows of this lab.
	if _, err := fmt.Fprintln(progress, readyLine); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func populate(ctx context.Context, l *lab.Lab, o options, progress io.Writer) error {
	for _, name := range []string{"espalier", "espalier-hub", "espalier-agent"} {
		if _, err := l.Program(name); err != nil && !o.bare {
			return err
		}
	}
	names := lab.Names(o.spokes)
	_, _ = fmt.Fprintln(progress, "Starting", strings.Join(names, ", "))
	clusters, err := l.AddClusters(ctx, names...)
	if err != nil || o.bare {
		return err
	}
	_, _ = fmt.Fprintln(progress, "Installing the hub and joining the clusters")
	if err := clusters[0].InstallHub(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, spoke := range clusters[1:] {
		group.Go(func() error { return spoke.Join(ctx, clusters[0]) })
	}
	return group.Wait()
}

func obey(ctx context.Context, l *lab.Lab, o order) error {
	switch cluster := l.Cluster(o.Cluster); {
	case o.Action == actionAwait:
		return nil
	case cluster == nil:
		return fmt.Errorf("the lab has no cluster %q: its clusters are hub, edge-1 and so on", o.Cluster)
	case o.Action == actionStop:
		return cluster.Stop(o.Part)
	default:
		return cluster.Start(ctx, o.Part)
	}
}

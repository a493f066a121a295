//go:build nodes && linux

package nodes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"

	"golang.org/x/sys/unix"
)

// layout is the first message to a machine's process 1. It is sent once that is in its cgroup.
type layout struct {
	Hostname string
	// Lib and Log become the machine's libFolder and logFolder.
	Lib, Log string
}

// daemon is each further message: a program to run for as long as the machine.
type daemon struct {
	Command []string
	Log     string
}

// runMachine is a machine's process 1. It returns, which ends the machine, when a daemon or its orders end.
func runMachine(orders io.Reader) error {
	decoder := json.NewDecoder(orders)
	var disk layout
	if err := decoder.Decode(&disk); err != nil {
		return fmt.Errorf("read the layout: %w", err)
	}
	// Only this thread enters the cgroup namespace, so it must mount, and start the daemons.
	runtime.LockOSThread()
	if err := errors.Join(unix.Unshare(unix.CLONE_NEWCGROUP), unix.Sethostname([]byte(disk.Hostname))); err != nil {
		return fmt.Errorf("enter the machine's namespaces: %w", err)
	}
	if err := isolateMachine(disk); err != nil {
		return err
	}

	wanted := make(chan daemon)
	go func() {
		defer close(wanted)
		for d := (daemon{}); decoder.Decode(&d) == nil; d = (daemon{}) {
			wanted <- d
		}
	}()
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, unix.SIGCHLD)
	running := map[int]daemon{}
	for {
		select {
		case d, open := <-wanted:
			if !open {
				return nil
			}
			pid, err := d.start()
			if err != nil {
				return err
			}
			running[pid] = d
		case <-childEnded:
			if err := reap(running); err != nil {
				return err
			}
		}
	}
}

func (d daemon) start() (pid int, err error) {
	program, err := exec.LookPath(d.Command[0])
	if err != nil {
		return 0, err
	}
	log, err := os.Create(d.Log)
	if err != nil {
		return 0, err
	}
	defer func() { _ = log.Close() }()
	cmd := &exec.Cmd{Path: program, Args: d.Command, Stdout: log, Stderr: log}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// reap collects every child that has ended, since process 1 inherits the containers' shims.
func reap(running map[int]daemon) error {
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			return nil
		}
		if d, ours := running[pid]; ours {
			return fmt.Errorf("%s ended with status %d: see %s", d.Command[0], status.ExitStatus(), d.Log)
		}
	}
}

package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
)

// WorkerArgument is the subcommand that a Sandbox runs.
const WorkerArgument = "render-charts"

// job goes to a worker. Both ends are the same program, so the format is free
// to change.
type job struct {
	Request     Request
	InspectOnly bool
	CPUTime     time.Duration
}

// reply comes from a worker. Those before the one that is Done name the file
// being rendered, since a worker that meets a limit dies without a word.
type reply struct {
	File     string
	Done     bool
	Result   Result
	Metadata Metadata
	Fault    *Error
}

// WorkerCommand is the hidden subcommand that a program with a Sandbox needs.
func WorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    WorkerArgument,
		Short:  "Render charts for the process that started this one",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Helm logs values. This silences the log package too.
			slog.SetDefault(slog.New(slog.DiscardHandler))
			// One thread renders, and one collects garbage and keeps watch.
			runtime.GOMAXPROCS(2)
			debug.SetMaxStack(MaxStackBytes)
			// A render makes many times as much garbage as it keeps.
			debug.SetGCPercent(400)
			// Collect early, so that garbage does not count against a chart.
			debug.SetMemoryLimit(MaxMemoryBytes * 5 / 8)
			return serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

// serve returns as soon as its input ends, even during a job. That is how a
// worker dies with its parent, on every system.
func serve(ctx context.Context, in io.Reader, out io.Writer) error {
	jobs := make(chan job)
	defer close(jobs)
	go func() {
		replies := gob.NewEncoder(out)
		// Only a parent that is gone fails to read, and then the input ends.
		send := func(r reply) { _ = replies.Encode(r) }
		for j := range jobs {
			stop := watch(j.CPUTime)
			answer := work(ctx, j, func(file string) { send(reply{File: file}) })
			stop()
			send(answer)
		}
	}()
	for decoder := gob.NewDecoder(in); ; {
		var j job
		if err := decoder.Decode(&j); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read a request: %w: this command is not for use by hand", err)
		}
		jobs <- j
	}
}

func work(ctx context.Context, j job, progress func(file string)) (answer reply) {
	answer.Done = true
	defer func() {
		if cause := recover(); cause != nil {
			answer.Fault = &Error{Detail: shorten(fmt.Sprintf("Helm cannot process the chart (%v): check it with helm lint", cause))}
		}
	}()
	if j.InspectOnly {
		answer.Metadata, answer.Fault = inspect(j.Request.Archive)
	} else {
		answer.Result, answer.Fault = render(ctx, j.Request, time.Now(), progress)
	}
	return answer
}

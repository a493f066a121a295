package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const endless = "{{ range 1000000000000 }}{{ end }}"

func newSandbox(t *testing.T) *Sandbox {
	s := New()
	t.Cleanup(s.Close)
	return s
}

func workersOf(s *Sandbox) []*process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.workers))
}

func awaitWorkers(t *testing.T, s *Sandbox, count int) {
	t.Helper()
	reached := func(context.Context) (bool, error) { return len(workersOf(s)) == count, nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 5*time.Millisecond, time.Minute, true, reached); err != nil {
		t.Fatalf("wait for %d workers: %v", count, err)
	}
}

func aliasBomb() string {
	bomb := "a0: &a0 [x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb
}

func TestLimits(t *testing.T) {
	const a = "app/templates/a.yaml"
	template := func(text string) files { return files{"templates/a.yaml": text} }
	half := subchart(t, "big", files{"zeros": string(make([]byte, MaxUnpackedBytes/2))})
	nested := files{}
	for range MaxArchiveDepth + 1 {
		nested = files{"charts/sub.tgz": subchart(t, "sub", nested)}
	}
	for _, tc := range []struct {
		name          string
		chart         files
		shorten       func(*Sandbox)
		where, detail string
	}{
		{"a loop without end", template(endless), func(s *Sandbox) { s.cpuTime = time.Second }, a, "1s of processor time"},
		{"text that keeps doubling", template(`{{ $s := "x" }}{{ range 40 }}{{ $s = print $s $s }}{{ end }}`), nil, a, "512 MiB of memory"},
		{"one huge allocation", template(`{{ repeat 100000000000 "x" }}`), nil, a, "512 MiB of memory"},
		{"include without end", template(`{{ define "r" }}{{ include "r" . }}{{ end }}{{ include "r" . }}`), nil, a + ":1", "recursion depth"},
		{"template without end", template(`{{ define "r" }}{{ template "r" . }}{{ end }}{{ template "r" . }}`), nil, a, "recursion depth"},
		{"tpl without end", files{"values.yaml": "t: '{{ tpl .Values.t . }}'", "templates/a.yaml": "{{ tpl .Values.t . }}"}, nil, a, "recursion depth"},
		{"a value that contains itself", template(`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`), nil, a, "recursion depth"},
		{"too much output", template(`{{ repeat 34000000 "#" }}`), nil, a, "32 MiB"},
		{"too much output through aliases", template(configMap("a") + `x: [&x {{ repeat 1000000 "x" }}{{ repeat 34 ", *x" }}]`), nil, a, "32 MiB"},
		{"an alias bomb in the output", template(aliasBomb()), nil, a, "YAML aliases"},
		{"an alias bomb in the defaults", files{"values.yaml": aliasBomb()}, nil, "", "YAML aliases"},
		{"subcharts that are too large together", files{"charts/a.tgz": half, "charts/b/Chart.yaml": chartYAML, "charts/b/charts/c.tgz": half}, nil, "", "64 MiB"},
		{"archives within archives", nested, nil, "", "nest deeper"},
		{"too many generated values", template(`{{ range 10 }}{{ $_ := randBytes 50000 }}{{ end }}`), nil, "", "512 KiB"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSandbox(t)
			if tc.shorten != nil {
				tc.shorten(s)
			}
			_, err := s.Render(t.Context(), requestFor(t, tc.chart))
			expectFault(t, err, Error{Where: tc.where, Detail: tc.detail, Limit: true})
			if _, err := s.Render(t.Context(), requestFor(t, nil)); err != nil {
				t.Errorf("the next chart fails too: %v", err)
			}
		})
	}
}

func TestALargeArchiveStartsNoWorker(t *testing.T) {
	s := newSandbox(t)
	_, err := s.Inspect(t.Context(), make([]byte, MaxArchiveBytes+1))
	expectFault(t, err, Error{Detail: "5 MiB", Limit: true})
	awaitWorkers(t, s, 0)
}

func TestTheWallClockEndsAWorker(t *testing.T) {
	s := newSandbox(t)
	s.wallTime = 200 * time.Millisecond
	_, err := s.Render(t.Context(), requestFor(t, files{"templates/a.yaml": endless}))
	if fault, ok := errors.AsType[*Error](err); !ok || !fault.Limit || !strings.Contains(fault.Detail, "within the limit of 200ms") {
		t.Errorf("got %v", err)
	}
}

func TestInterruptionsAreNoFaultOfTheChart(t *testing.T) {
	for name, interrupt := range map[string]func(*Sandbox, context.CancelFunc){
		"the context ends":     func(_ *Sandbox, cancel context.CancelFunc) { cancel() },
		"the sandbox closes":   func(s *Sandbox, _ context.CancelFunc) { s.Close() },
		"the worker is killed": func(s *Sandbox, _ context.CancelFunc) { _ = workersOf(s)[0].cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			request := requestFor(t, files{"templates/a.yaml": endless})
			ended := make(chan error)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				_, err := s.Render(ctx, request)
				ended <- err
			}()
			awaitWorkers(t, s, 1)
			interrupt(s, cancel)
			err := <-ended
			if _, fault := errors.AsType[*Error](err); err == nil || fault {
				t.Errorf("got %#v, want a passing error", err)
			}
			awaitWorkers(t, s, 0)
		})
	}
}

func TestWorkersAreReusedAndEndWhenIdle(t *testing.T) {
	s := newSandbox(t)
	var used []*process
	for _, idle := range []time.Duration{time.Hour, time.Hour, time.Millisecond} {
		s.idleTime = idle
		used = append(used, workersOf(s)...)
		_, err := s.Render(t.Context(), requestFor(t, files{"templates/a.yaml": `{{ fail "no" }}`}))
		expectFault(t, err, Error{Where: "app/templates/a.yaml:1", Detail: "no"})
	}
	if len(used) != 2 || used[0] != used[1] {
		t.Errorf("used workers %v, want the same one", used)
	}
	awaitWorkers(t, s, 0)
}

func TestConcurrentRendersKeepApart(t *testing.T) {
	request := requestFor(t, files{"templates/a.yaml": printing("a", "{{ .Release.Name }}")})
	var group sync.WaitGroup
	for caller := range 3 {
		group.Go(func() {
			for i := range 10 {
				own := request
				own.Release = fmt.Sprint("r", caller, "-", i)
				if result, err := shared.Render(t.Context(), own); err != nil || printed(t, result)["a"] != own.Release {
					t.Errorf("%s got %s, %v", own.Release, result.Manifests, err)
				}
			}
		})
	}
	group.Wait()
}

func TestAWorkerHasNoEnvironmentAndLogsNothing(t *testing.T) {
	s := newSandbox(t)
	s.idleTime = time.Hour
	request := requestFor(t, files{"values.yaml": "a: {b: hunter2}"})
	request.Values = []byte(`{"a":{"b":{}}}`) // Helm warns of this, quoting the value.
	if _, err := s.Render(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	worker := workersOf(s)[0]
	if runtime.GOOS == "linux" {
		if got, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", worker.cmd.Process.Pid)); string(got) != "TZ=UTC\x00" {
			t.Errorf("the environment has %d bytes (%v), want only TZ", len(got), err)
		}
	}
	s.Close()
	if worker.stderr.has("hunter2") {
		t.Errorf("the worker logged %s", worker.stderr)
	}
}

func TestABusyWorkerEndsWithItsInput(t *testing.T) {
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(job{Request: requestFor(t, files{"templates/a.yaml": endless}), CPUTime: time.Hour}); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	worker := exec.CommandContext(ctx, os.Args[0], WorkerArgument) //nolint:gosec // It is this test program.
	worker.Stdin = &input
	if err := worker.Run(); err != nil {
		t.Errorf("the worker did not end by itself: %v", err)
	}
}

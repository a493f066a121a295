package harness

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Patience bounds a wait on a busy machine. It is no promise of speed; the benchmark measures that.
const Patience = 90 * time.Second

const pollEvery = 100 * time.Millisecond

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for check to return nil.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Within(t, Patience, check)
}

// Within is Eventually for a rule that includes a time.
func Within(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	var last error
	if wait.PollUntilContextTimeout(t.Context(), pollEvery, limit, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		t.Fatalf("still, after %s: %v", limit, last)
	}
}

// Throughout fails as soon as check does not return nil, for as long as a rule must hold.
func Throughout(t testing.TB, span time.Duration, check func() error) {
	t.Helper()
	var failure error
	_ = wait.PollUntilContextTimeout(t.Context(), 2*pollEvery, span, true, func(context.Context) (bool, error) {
		failure = check()
		return failure != nil, nil
	})
	Must(t, failure)
}

// Equal is a check that two values are the same.
func Equal[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, want %v", what, got, want)
	}
	return nil
}

// Mentions is a check that text holds every part.
func Mentions(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q does not mention %q", text, part)
		}
	}
	return nil
}

// Refused is a check that err is an error that mentions every part.
func Refused(err error, parts ...string) error {
	if err == nil {
		return fmt.Errorf("it succeeded, want an error that mentions %q", parts)
	}
	return Mentions(err.Error(), parts...)
}

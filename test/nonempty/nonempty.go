// Package nonempty keeps a loop of assertions from passing because it had nothing to loop over.
package nonempty

import "testing"

// Slice returns items, and fails the test if there are none.
func Slice[S ~[]E, E any](t testing.TB, items S) S {
	t.Helper()
	if len(items) == 0 {
		t.Fatalf("there is nothing to check: the %T is empty", items)
	}
	return items
}

// Map is Slice for a map.
func Map[M ~map[K]V, K comparable, V any](t testing.TB, items M) M {
	t.Helper()
	if len(items) == 0 {
		t.Fatalf("there is nothing to check: the %T is empty", items)
	}
	return items
}

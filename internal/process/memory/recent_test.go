package memory

import "testing"

func TestRecentKeepsWhatIsUsedAndForgetsTheRest(t *testing.T) {
	var recent Recent[int, int]
	computed := map[int]int{}
	get := func(key int) {
		if got := recent.Get(key, func() int { computed[key]++; return -key }); got != -key {
			t.Fatalf("got %d for %d", got, key)
		}
	}
	for key := range 10 * recentKeys {
		get(key)
		get(0)
	}
	get(1)
	if computed[0] != 1 || computed[1] != 2 {
		t.Errorf("the key in use was computed %d times and an old one %d, want 1 and 2", computed[0], computed[1])
	}
}

package memory

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestACacheStaysWithinItsBudget(t *testing.T) {
	cache := Cache[int, int]{Budget: 30}
	cache.Put(-1, -1, 31)
	for key := range 100 {
		cache.Put(key, key, 10)
		if _, known := cache.Get(0); !known {
			t.Fatalf("the value in use is gone after %d others", key)
		}
	}
	if _, known := cache.Get(-1); known || len(cache.current)+len(cache.previous) > 6 {
		t.Errorf("it holds %d values, and the oversized one: %v", len(cache.current)+len(cache.previous), known)
	}
}

func TestACacheForgetsWhatNobodyAsksFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := Cache[string, int]{Budget: 100}
		cache.Put("used", 1, 1)
		cache.Put("idle", 2, 1)
		for range 4 {
			<-time.After(cacheLifetime - time.Second)
			if _, known := cache.Get("used"); !known {
				t.Fatal("the value in use is gone")
			}
		}
		if _, known := cache.Get("idle"); known {
			t.Error("the idle value is still there")
		}
		<-time.After(3 * cacheLifetime)
		if _, known := cache.Get("used"); known {
			t.Error("an idle cache keeps a value")
		}
	})
}

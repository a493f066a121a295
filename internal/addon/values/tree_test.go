package values

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

func TestDecode(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: ä\r\n---\r\nb: 1\r\n")
	for _, tc := range []struct{ name, data, path, want string }{
		{"documents merge, and null is kept for the chart", "a: {b: 1, c: [1]}\n---\n---\na: {c: [2], d: null}", "", `{"a":{"b":1,"c":[2],"d":null}}`},
		{"an empty file is no values", "# nothing\n", "", `{}`},
		{"UTF-16 reads like UTF-8", wide, "", `{"a":"ä","b":1}`},
		{"a path takes the text as it is", "a: [1\n", "x.y", `{"x":{"y":"a: [1\n"}}`},
		{"a lone value is told of targetPath", "hunter2", "", "not a map of values: correct it, or give a single value a targetPath"},
		{"a syntax error gives only its line", "a: b\nc: hunter2: d", "", "not valid YAML at line 2"},
		{"an unknown anchor is not quoted", "a: *hunter2", "", "not valid YAML:"},
		{"nesting is bounded", strings.Repeat("{a: ", 200) + strings.Repeat("}", 200), "", "levels deep"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tree, err := Layer{Data: []byte(tc.data), Path: tc.path, Secret: "Secret s"}.Decode()
			got, _ := json.Marshal(tree)
			if err != nil {
				got = []byte(err.Error())
			}
			if !strings.Contains(string(got), tc.want) || strings.Contains(string(got), "hunter2") {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestMergeLetsEveryLeafOfTheLaterLayerWin(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var grow func(depth int) Tree
		grow = func(depth int) Tree {
			tree := Tree{}
			for range random.IntN(4) {
				if key := fmt.Sprint(random.IntN(3)); depth > 0 && random.IntN(2) == 0 {
					tree[key] = grow(depth - 1)
				} else {
					tree[key] = random.Int()
				}
			}
			return tree
		}
		var check func(merged, base, over Tree)
		check = func(merged, base, over Tree) {
			for _, key := range []string{"0", "1", "2"} {
				baseInner, baseIsMap := base[key].(Tree)
				overInner, overIsMap := over[key].(Tree)
				mergedInner, _ := merged[key].(Tree)
				if want := over[key]; baseIsMap && overIsMap {
					check(mergedInner, baseInner, overInner)
				} else if want != nil && !reflect.DeepEqual(merged[key], want) || want == nil && !reflect.DeepEqual(merged[key], base[key]) {
					t.Fatalf("seed %d: %v over %v gives %v", seed, over, base, merged)
				}
			}
		}
		base := grow(3)
		over := grow(3)
		merged, _ := jsontree.MapLeaves(base, func(leaf any) any { return leaf }).(Tree)
		merged = Merge(merged, over)
		check(merged, base, over)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: {b: [1, c]}\n---\na: {d: null}")
	f.Fuzz(func(t *testing.T, file string) {
		if tree, err := Parse([]byte(file)); err == nil {
			if _, err := json.Marshal(tree); err != nil {
				t.Errorf("accepted what cannot be passed on: %v", err)
			}
		}
	})
}

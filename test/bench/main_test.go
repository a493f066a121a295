//go:build bench

// Package bench measures the figures in docs/performance.md. It prints them,
// and fails only if the product does: a busy machine is no regression.
package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/espalier-fleet/espalier/test/harness"
)

var idle = flag.Duration("idle", 2*time.Minute, "how long an idle fleet is watched")

func TestMain(m *testing.M) {
	if os.Getenv("OCM_BIN") == "" && os.Getenv("FLEET_BIN") == "" {
		fmt.Println("measuring Espalier alone: set OCM_BIN or FLEET_BIN to compare, as CONTRIBUTING.md describes")
		Main(m)
		return
	}
	IsolatedMain(m)
}

// table holds samples by what was measured and of whom.
type table struct {
	rows, columns []string
	samples       map[[2]string][]float64
}

// newTable returns one that is printed when the test ends.
func newTable(t *testing.T) *table {
	results := &table{samples: map[[2]string][]float64{}}
	t.Cleanup(results.print)
	return results
}

func (t *table) add(column, row string, sample float64) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.samples[[2]string{row, column}] = append(t.samples[[2]string{row, column}], sample)
}

// addRequests takes what was spent on that many clusters.
func (t *table) addRequests(column, what string, spent Tally, clusters int) {
	fmt.Printf("%s, %s: %s, %d events, %d reviews\n", column, what, spent, spent.Events, spent.Reviews)
	t.add(column, what+": writes", float64(spent.Writes)/float64(clusters))
	t.add(column, what+": reads", float64(spent.Reads)/float64(clusters))
	t.add(column, what+": writes that conflict, %", 100*float64(spent.Conflicts)/float64(max(1, spent.Writes)))
}

func (t *table) print() {
	fmt.Printf("\n| Median (range) | %s |\n|---|%s\n", strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
	for _, row := range t.rows {
		line := "| " + row + " |"
		for _, column := range t.columns {
			switch samples := slices.Sorted(slices.Values(t.samples[[2]string{row, column}])); len(samples) {
			case 0:
				line += " |"
			case 1:
				line += fmt.Sprintf(" %.4g |", samples[0])
			default:
				line += fmt.Sprintf(" %.3g (%.3g-%.3g) |", samples[len(samples)/2], samples[0], samples[len(samples)-1])
			}
		}
		fmt.Println(line)
	}
	fmt.Println()
}

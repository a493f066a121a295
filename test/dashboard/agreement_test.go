//go:build dashboard

package dashboard

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	server "github.com/espalier-fleet/espalier/internal/explain/dashboard"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/test/fleets"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// serve shows a generated fleet. While hang is locked, the server takes requests and answers none.
func serve(t *testing.T, f fleets.Fleet, hang *sync.RWMutex) (address string) {
	listener, err := server.Listen(t.Context(), 0)
	Must(t, err)
	s := &server.Server{Hub: "generated", Source: f.Source, Token: "token", Objects: func() summary.Objects {
		hang.RLock()
		defer hang.RUnlock()
		return f.Objects
	}}
	go func() { _ = s.Serve(t.Context(), listener) }() // It ends with the test.
	return fmt.Sprintf("http://%s/token/", listener.Addr())
}

// shown is what a person sees on the page.
type shown struct {
	Header, Title string
	Cells         map[string]fleets.Attention
	// Causes are the texts of the cards that have stopped.
	Causes []string
	// NeedAttention are the clusters that this filter leaves.
	NeedAttention []string
}

const readPage = `(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const attention = (cell) => {
    const [name, tone] = [cell.ariaLabel.split(': ')[1], cell.firstChild.classList[1]];
    if (tone === 'bad' || ['Stale', 'Deletion held'].includes(name)) return 'needs a person';
    return { good: 'well', warn: 'warns', busy: 'waits', idle: 'waits' }[tone];
  };
  const page = {
    header: document.querySelector('#totals .badge').innerText,
    title: document.title,
    cells: Object.fromEntries(all('.cell').filter(attention).map((cell) => [cell.dataset.cluster + '/' + cell.dataset.addon, attention(cell)])),
    causes: all('.card.stopped').map((card) => card.innerText),
  };
  document.getElementById('troubled').click();
  page.needAttention = all('#rows .cluster').map((row) => row.dataset.cluster);
  document.getElementById('troubled').click();
  return JSON.stringify(page);
})()`

func TestThePageAgreesWithWhyInGeneratedFleets(t *testing.T) {
	b := newBrowser(t)
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b.t = t
			f := fleets.Generate(t, seed)
			address := serve(t, f, &sync.RWMutex{})
			b.open(address)
			b.holds(`location.href + !!document.querySelector('#rows .row')`, address+"true")
			var got shown
			Must(t, json.Unmarshal([]byte(b.eval(readPage)), &got))
			agree(t, b, got, f.Why(t))
		})
	}
	b.t = t
	Must(t, Equal("what the page reported", strings.Join(b.faults, "\n"), ""))
}

func agree(t *testing.T, b *browser, got shown, want fleets.Diagnosis) {
	if diff := cmp.Diff(want.Cells, got.Cells); diff != "" {
		t.Errorf("why says - and the grid +: %s", diff)
	}
	Must(t, Equal("whether the header says that all is well", got.Header == "All is well", want.AllWell))
	urgent := len(want.Stopped) > 0
	for cluster, attention := range nonempty.Map(t, want.Clusters) {
		listed := slices.Contains(got.NeedAttention, cluster)
		mustBeListed := attention == fleets.NeedsPerson || attention == fleets.Warns
		if mustBeListed && !listed || attention == fleets.Well && listed {
			t.Errorf("why says that %s %s, and the filter lists %q", cluster, attention, got.NeedAttention)
		}
		urgent = urgent || mustBeListed
	}
	if marked := got.Title != "Espalier"; urgent && !marked || want.AllWell && marked {
		t.Errorf("the title is %q, and why says %+v", got.Title, want)
	}
	if !want.HubDown {
		Must(t, Equal("the cards that have stopped", len(got.Causes), len(want.Stopped)))
	}
	for _, cause := range got.Causes {
		Must(t, Mentions(cause, "the cause"))
	}

	b.eval(`document.getElementById('grid').focus()`)
	b.press("n")
	found := b.eval(`!document.getElementById('why').hidden || document.activeElement.matches('.stopped')`) == "true"
	if urgent && !found || want.AllWell && found {
		t.Errorf("n finds a problem: %t, and why says %+v", found, want)
	}
}

func TestOldDataNeverShowsAsHealthy(t *testing.T) {
	f := fleets.Generate(t, 0)
	for seed := uint64(1); !f.Why(t).AllWell; seed++ {
		f = fleets.Generate(t, seed)
	}
	var hang sync.RWMutex
	b := newBrowser(t)
	b.open(serve(t, f, &hang))
	b.click(cell("edge-0", "web"))
	b.shows("#verdict", "Ready")
	b.shows("#totals", "All is well")

	hang.Lock()
	b.shows("#trouble", "does not answer")
	b.shows("#totals", "Out of date")
	b.cellIs("edge-0", "web", "Stale")
	b.holds(`document.title + document.querySelectorAll('main .good, header .good').length`, "(!) Espalier0")
	hang.Unlock()
	b.shows("#totals", "All is well")
}

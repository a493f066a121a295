//go:build dashboard

package dashboard

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// browser is a headless Chromium with one tab. It is driven over a pipe, which
// needs neither a port nor a library that every run of the linter would compile.
type browser struct {
	t       *testing.T
	orders  *os.File
	answers *bufio.Reader
	session string
	sent    int
	// requests are the addresses that the page has asked for, and faults its exceptions and breaches of its policy.
	requests, faults []string
}

// params are those of a call in Chromium's DevTools protocol.
type params map[string]any

func newBrowser(t *testing.T) *browser {
	t.Helper()
	var program string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
		}
	}
	if program == "" {
		t.Fatal("found no chromium on the path: install it")
	}
	args := []string{
		"--headless",
		"--disable-gpu",
		"--disable-quic",
		"--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--no-proxy-server",
		"--remote-debugging-pipe",
		"--user-data-dir=" + t.TempDir(),
		"about:blank",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	theirOrders, orders, err := os.Pipe()
	Must(t, err)
	answers, theirAnswers, err := os.Pipe()
	Must(t, err)
	cmd := exec.Command(program, args...) //nolint:noctx // It ends by itself when its pipe closes, and tidies up.
	cmd.ExtraFiles = []*os.File{theirOrders, theirAnswers}
	Must(t, cmd.Start())
	_, _ = theirOrders.Close(), theirAnswers.Close()
	t.Cleanup(func() {
		_, _ = orders.Close(), answers.Close()
		defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})

	b := &browser{t: t, orders: orders, answers: bufio.NewReader(answers)}
	target := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", params{})
	}
	b.call("Performance.enable", params{"timeDomain": "threadTicks"})
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 1440, "height": 720, "deviceScaleFactor": 1, "mobile": false})
	return b
}

// result has the fields of all the answers that are read.
type result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
	Metrics             []struct {
		Name  string
		Value float64
	}
}

func (b *browser) call(method string, with params) result {
	b.t.Helper()
	b.sent++
	order, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params"`
	}{b.sent, b.session, method, with})
	Must(b.t, err)
	_, err = b.orders.Write(append(order, 0))
	for Must(b.t, err); ; {
		raw, err := b.answers.ReadBytes(0)
		Must(b.t, err)
		var message struct {
			ID     int
			Method string
			Result result
			Error  json.RawMessage
			Params struct {
				Request struct{ URL string }
				Entry   struct{ Source, Level string }
			}
		}
		Must(b.t, json.Unmarshal(raw[:len(raw)-1], &message))
		switch entry := message.Params.Entry; {
		case message.Error != nil:
			b.t.Fatalf("%s: %s", method, message.Error)
		case message.ID == b.sent:
			return message.Result
		case message.Method == "Network.requestWillBeSent":
			b.requests = append(b.requests, message.Params.Request.URL)
		case message.Method == "Runtime.exceptionThrown" || entry.Level == "error" && entry.Source != "network":
			b.faults = append(b.faults, string(raw))
		}
	}
}

// busy is the CPU time that the page has used.
func (b *browser) busy() time.Duration {
	b.t.Helper()
	for _, metric := range b.call("Performance.getMetrics", params{}).Metrics {
		if metric.Name == "TaskDuration" {
			return time.Duration(metric.Value * float64(time.Second))
		}
	}
	b.t.Fatal("the browser does not tell its CPU time")
	return 0
}

func (b *browser) open(address string) {
	b.t.Helper()
	b.call("Page.navigate", params{"url": address})
}

// eval returns the value of a JavaScript expression as text, and waits for a promise.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	r := b.call("Runtime.evaluate", params{"expression": "Promise.resolve(" + expression + ").then(String)", "awaitPromise": true})
	if r.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, r.ExceptionDetails)
	}
	return r.Result.Value
}

// shows waits until an element's visible text mentions every part.
func (b *browser) shows(selector string, parts ...string) {
	b.t.Helper()
	Eventually(b.t, func() error {
		return Mentions(
			b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`, selector)),
			parts...)
	})
}

// holds waits until an expression has that value.
func (b *browser) holds(expression, want string) {
	b.t.Helper()
	Eventually(b.t, func() error { return Equal(expression, b.eval(expression), want) })
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`!!document.querySelector(%q)`, selector), "true")
	var x, y float64
	_, err := fmt.Sscan(
		b.eval(fmt.Sprintf("((r) => `${r.x + r.width / 2} ${r.y + r.height / 2}`)(document.querySelector(%q).getBoundingClientRect())", selector)),
		&x,
		&y,
	)
	Must(b.t, err)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

// press takes the names of keys, or single characters.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32}[key]}
		if len(key) == 1 || key == "Enter" {
			event["text"] = strings.Replace(key, "Enter", "\r", 1)
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
	}
}

func (b *browser) filter(text string) {
	b.t.Helper()
	b.press("/", "Backspace")
	b.press(strings.Split(text, "")...)
	b.press("Enter")
}

func (b *browser) prefer(scheme string) {
	b.t.Helper()
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
}

// screenshot saves one if $SCREENSHOTS names a folder.
func (b *browser) screenshot(name string) {
	b.t.Helper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		Must(b.t, os.WriteFile(filepath.Join(folder, name+".png"), b.call("Page.captureScreenshot", params{}).Data, 0o600))
	}
}

package chaos

import (
	"net"
	"sync"
	"sync/atomic"
)

// wire is a listener whose connections can be reset or made to hang.
type wire struct {
	net.Listener
	isCut atomic.Bool
	// flow is locked while no byte may pass.
	flow sync.RWMutex
	// open holds each *wired that is not closed.
	open sync.Map
}

func (w *wire) Accept() (net.Conn, error) {
	for {
		conn, err := w.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &wired{Conn: conn, wire: w}
		w.open.Store(c, true)
		if !w.isCut.Load() {
			return c, nil
		}
		_ = c.Close()
	}
}

// drop closes the connections that are open now.
func (w *wire) drop() {
	for key := range w.open.Range {
		conn, _ := key.(*wired)
		_ = conn.Close()
	}
}

func (w *wire) cut() (mend func()) {
	w.isCut.Store(true)
	w.drop()
	return func() { w.isCut.Store(false) }
}

// stall tells neither end. What was sent meanwhile arrives afterwards, as with TCP.
func (w *wire) stall() (mend func()) {
	w.flow.Lock()
	return w.flow.Unlock
}

func (w *wire) awaitFlow() {
	w.flow.RLock()
	defer w.flow.RUnlock()
}

type wired struct {
	net.Conn
	wire *wire
}

func (c *wired) Read(p []byte) (int, error) {
	defer c.wire.awaitFlow()
	return c.Conn.Read(p)
}

func (c *wired) Write(p []byte) (int, error) {
	c.wire.awaitFlow()
	return c.Conn.Write(p)
}

func (c *wired) Close() error {
	c.wire.open.Delete(c)
	return c.Conn.Close()
}

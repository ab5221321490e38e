package wiretest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/wire"
)

// Line carries one process's connections. Its zero value, and nil, are faultless.
type Line struct {
	mutex        sync.Mutex
	random       *rand.Rand
	drop, repeat float64
	faults       int
	countdown    func()
	thawed       chan struct{} // open while frozen
	cut          bool
	conns        []net.Conn
}

// Spoil makes the line lose and repeat messages, in both directions, with the given chances.
func (l *Line) Spoil(seed uint64, drop, repeat float64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.random, l.drop, l.repeat = rand.New(rand.NewPCG(seed, 0)), drop, repeat
}

// Faults counts the messages lost or repeated.
func (l *Line) Faults() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.faults
}

// Freeze lets some more messages to workers pass. It then closes frozen, and
// holds back all traffic, as if the process were stopped, until thaw is called.
func (l *Line) Freeze(after int) (frozen <-chan struct{}, thaw func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	reached, thawed := make(chan struct{}), make(chan struct{})
	l.countdown = func() {
		if after--; after == -1 {
			l.thawed = thawed
			close(reached)
		}
	}
	if after == 0 {
		l.countdown()
	}
	return reached, sync.OnceFunc(func() { close(thawed) })
}

// Cut ends the connections for good, as if the process were killed.
func (l *Line) Cut() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.cut = true
	for _, conn := range l.conns {
		_ = conn.Close()
	}
}

// Over returns a dial that goes through the line.
func (l *Line) Over(dial wire.Dial) wire.Dial {
	if l == nil {
		return dial
	}
	return func(options ...nats.Option) (*nats.Conn, error) {
		return dial(append(options, nats.SetCustomDialer(l))...)
	}
}

// Dial implements [nats.CustomDialer].
func (l *Line) Dial(network, address string) (net.Conn, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.cut {
		return nil, errors.New("wiretest: the line is cut")
	}
	server, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	client, inner := net.Pipe()
	l.conns = append(l.conns, server, inner)
	go l.relay(server, inner)
	go l.relay(inner, server)
	return client, nil
}

func (l *Line) relay(to, from net.Conn) {
	defer to.Close()
	defer from.Close()
	reader := bufio.NewReader(from)
	for {
		frame, message, err := readFrame(reader)
		if err != nil {
			return
		}
		copies, thawed := l.fate(frame, message)
		if thawed != nil {
			<-thawed
		}
		for range copies {
			if _, err := to.Write(frame); err != nil {
				return
			}
		}
	}
}

func (l *Line) fate(frame []byte, message bool) (copies int, thawed <-chan struct{}) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if message && l.countdown != nil && bytes.HasPrefix(frame[len("PUB "):], []byte("graphfuse.work.")) {
		l.countdown()
	}
	if !message || l.random == nil {
		return 1, l.thawed
	}
	chance := l.random.Float64()
	if chance >= l.drop+l.repeat {
		return 1, l.thawed
	}
	if l.faults++; chance < l.drop {
		return 0, l.thawed
	}
	return 2, l.thawed
}

// readFrame reads a line of the NATS protocol, with its payload if it is a message.
func readFrame(reader *bufio.Reader) (frame []byte, message bool, err error) {
	if frame, err = reader.ReadBytes('\n'); err != nil {
		return nil, false, err
	}
	fields := bytes.Fields(frame)
	if len(fields) == 0 || !slices.Contains([]string{"PUB", "HPUB", "MSG", "HMSG"}, string(fields[0])) {
		return frame, false, nil
	}
	size, _ := strconv.Atoi(string(fields[len(fields)-1]))
	head := len(frame)
	frame = append(frame, make([]byte, size+len("\r\n"))...)
	_, err = io.ReadFull(reader, frame[head:])
	return frame, true, err
}

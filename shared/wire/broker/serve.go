package broker

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rogpeppe/go-internal/lockedfile"
	"go.uber.org/zap"

	"github.com/graphfuse/graphfuse/shared/job"
)

// TokenFile is where, in its store, a server keeps the token that it made.
const TokenFile = "token"

// lockTime is how long a server waits for the one before it to let go of the store.
const lockTime = 3 * time.Second

// Config describes a server with JetStream that others can reach.
type Config struct {
	Listen    string // HOST:PORT
	Store     string // a folder
	Token     string // empty: the one in the store, made if need be
	Cert, Key string // PEM files, for TLS
}

// Serve starts a server that takes no client without the token, and has
// everything on disk before it acknowledges it.
func Serve(config Config, log *zap.Logger) (*Broker, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	unlock, err := lock(config.Store)
	if err != nil {
		return nil, err
	}
	var b *Broker
	if options.Authorization, err = config.token(log); err == nil {
		b, err = Start(options, log)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	b.token, b.unlock = options.Authorization, unlock
	log.Info("listening", zap.Stringer("address", b.Addr()), zap.Bool("tls", options.TLSConfig != nil))
	if options.TLSConfig == nil && !b.Addr().(*net.TCPAddr).IP.IsLoopback() {
		log.Warn("the token and the data cross the network in the clear: see --tls-cert")
	}
	return b, nil
}

func (c Config) options() (*server.Options, error) {
	host, portText, err := net.SplitHostPort(c.Listen)
	port, _ := strconv.ParseUint(portText, 10, 32)
	if err != nil || port < 1 || port > 65535 {
		return nil, job.Errorf(job.InvalidJob, "--listen is %q: give HOST:PORT, such as 127.0.0.1:4222", c.Listen)
	}
	options := &server.Options{Host: host, Port: int(port), JetStream: true, StoreDir: c.Store, SyncAlways: true}
	if c.Cert != "" || c.Key != "" {
		if options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: c.Cert, KeyFile: c.Key}); err != nil {
			return nil, job.Errorf(job.InvalidJob, "--tls-cert and --tls-key: %v", err)
		}
	}
	return options, nil
}

// lock keeps a second server out of a store, which the two would ruin.
func lock(store string) (unlock func(), err error) {
	if err := os.MkdirAll(store, 0o700); err != nil {
		return nil, err
	}
	type outcome struct {
		unlock func()
		err    error
	}
	locked := make(chan outcome, 1)
	go func() {
		unlock, err := lockedfile.MutexAt(filepath.Join(store, "lock")).Lock()
		locked <- outcome{unlock, err}
	}()
	select {
	case o := <-locked:
		return o.unlock, o.err
	case <-time.After(lockTime):
		go func() {
			if o := <-locked; o.err == nil {
				o.unlock()
			}
		}()
		return nil, job.Errorf(job.InvalidJob, "another server is using %s: stop it, or give another --store", store)
	}
}

func (c Config) token(log *zap.Logger) (string, error) {
	if c.Token != "" {
		return c.Token, nil
	}
	path := filepath.Join(c.Store, TokenFile)
	log.Info("clients need the token: give them --nats-token-file", zap.String("file", path))
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if token := strings.TrimSpace(string(stored)); token != "" {
		return token, nil
	}
	token := rand.Text()
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}

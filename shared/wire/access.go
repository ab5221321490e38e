package wire

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/graphfuse/graphfuse/shared/job"
)

// Access says how to reach a NATS server, and as whom.
type Access struct {
	URL              string // one, or several with commas
	Token, TokenFile string
	User, Password   string
	Creds            string // a credentials file
	CA, Cert, Key    string // PEM files
}

// Dial opens a connection. [Access.Dial] is one.
type Dial func(options ...nats.Option) (*nats.Conn, error)

// Dial connects. It fails with job.Unavailable where trying again may help.
// No error holds a secret.
func (a Access) Dial(options ...nats.Option) (*nats.Conn, error) {
	own, err := a.options()
	if err != nil {
		return nil, err
	}
	settings := nats.GetDefaultOptions()
	for _, option := range append(own, options...) {
		if err := option(&settings); err != nil {
			return nil, job.Errorf(job.InvalidJob, "NATS credentials: %v", err)
		}
	}
	var hosts []string
	if settings.Servers, hosts, err = a.servers(); err != nil {
		return nil, err
	}
	conn, err := settings.Connect()
	switch {
	case err == nil:
		return conn, nil
	case errors.Is(err, nats.ErrAuthorization):
		return nil, job.Errorf(job.Forbidden, "NATS at %s refused the credentials: set GRAPHFUSE_NATS_TOKEN, or see the --nats-* flags", strings.Join(hosts, ", "))
	}
	return nil, job.Errorf(job.Unavailable, "cannot reach NATS at %s: %v", strings.Join(hosts, ", "), err)
}

// servers returns the URLs, and their hosts, which are safe to show.
func (a Access) servers() (urls, hosts []string, err error) {
	for server := range strings.SplitSeq(a.URL, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(server)
		if err != nil || parsed.Host == "" || strings.Contains(server, "@") && parsed.User == nil {
			return nil, nil, job.Errorf(job.InvalidJob, "--nats needs a URL such as nats://127.0.0.1:4222")
		}
		urls, hosts = append(urls, server), append(hosts, parsed.Host)
	}
	return urls, hosts, nil
}

// Secret returns the token, from its file if there is one.
func (a Access) Secret() (string, error) {
	if a.TokenFile == "" {
		return strings.TrimSpace(a.Token), nil
	}
	token, err := os.ReadFile(a.TokenFile)
	if err != nil {
		return "", job.Errorf(job.InvalidJob, "--nats-token-file: %v", err)
	}
	return strings.TrimSpace(string(token)), nil
}

func (a Access) options() ([]nats.Option, error) {
	token, err := a.Secret()
	if err != nil {
		return nil, err
	}
	options := []nats.Option{nats.Token(token), nats.UserInfo(a.User, a.Password)}
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Cert != "" || a.Key != "" {
		options = append(options, nats.ClientCert(a.Cert, a.Key))
	}
	return options, nil
}

// ErrDisconnected is what a [Timing.Persistent] connection gives while it has no server.
var ErrDisconnected = nats.ErrReconnectBufExceeded

// Persistent returns the options of a connection that outlives its server. It
// notices a silent one within a lease, and holds no stale message for the next.
func (t Timing) Persistent() []nats.Option {
	return []nats.Option{
		nats.MaxReconnects(-1), nats.ReconnectWait(t.Beat() / 4), nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(3 * t.Beat()), nats.MaxPingsOutstanding(2), nats.FlusherTimeout(t.Expiry()),
	}
}

package main

import (
	"os"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/graphfuse/graphfuse/coordinator/queue"
	"github.com/graphfuse/graphfuse/shared/job"
	"github.com/graphfuse/graphfuse/shared/wire"
)

const (
	connectionHeading = "Cluster (each also a variable, as in GRAPHFUSE_NATS_TOKEN)"
	serviceHeading    = "Service (each also a variable, as in GRAPHFUSE_LOG_LEVEL)"
)

// connection holds the flags that say how to reach a cluster.
type connection struct {
	wire.Access
	replicas int
}

func addConnection(command *cobra.Command, urlHelp string) *connection {
	c := new(connection)
	addVariableFlags(command, connectionHeading, func(flags *pflag.FlagSet) {
		flags.StringVar(&c.URL, "nats", "", urlHelp)
		declareToken(flags, &c.Access)
		flags.StringVar(&c.User, "nats-user", "", "NATS user")
		flags.StringVar(&c.Password, "nats-password", "", "that user's password; prefer the variable, which other users cannot see")
		flags.StringVar(&c.Creds, "nats-creds", "", "NATS credentials file")
		flags.StringVar(&c.CA, "nats-ca", "", "PEM file of the authority that signed the server's certificate")
		flags.StringVar(&c.Cert, "nats-cert", "", "PEM file of this client's certificate")
		flags.StringVar(&c.Key, "nats-key", "", "PEM file of that certificate's key")
		flags.IntVar(&c.replicas, "replicas", 0, "NATS servers that keep each new stream (default: 3 on a NATS cluster, else 1)")
	})
	return c
}

func declareToken(flags *pflag.FlagSet, access *wire.Access) {
	flags.StringVar(&access.Token, "nats-token", "", "NATS token; prefer the variable, which other users cannot see")
	flags.StringVar(&access.TokenFile, "nats-token-file", "", "file that holds the token, such as the one in the store of graphfuse serve")
}

// addVariableFlags declares flags that, when not given, read GRAPHFUSE_ and their name.
func addVariableFlags(command *cobra.Command, heading string, declare func(*pflag.FlagSet)) {
	flags := &pflag.FlagSet{}
	declare(flags)
	flags.VisitAll(func(flag *pflag.Flag) { setGroup(flag, heading) })
	command.Flags().AddFlagSet(flags)
	before := command.PreRunE
	command.PreRunE = func(command *cobra.Command, args []string) (err error) {
		if before != nil {
			err = before(command, args)
		}
		flags.VisitAll(func(flag *pflag.Flag) {
			variable := "GRAPHFUSE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			if text := os.Getenv(variable); text != "" && !flag.Changed && flag.Value.Set(text) != nil {
				err = job.Errorf(job.InvalidJob, "%s is not a valid %s: see --%s", variable, flag.Value.Type(), flag.Name)
			}
		})
		return err
	}
}

func (c *connection) check() error {
	if c.URL == "" {
		return job.Errorf(job.InvalidJob, "say which cluster: add --nats URL, or set GRAPHFUSE_NATS")
	}
	if c.replicas < 0 || c.replicas > 5 {
		return job.Errorf(job.InvalidJob, "--replicas is %d: give 1 to 5", c.replicas)
	}
	return nil
}

// client connects to the job service. The caller closes its Conn.
func (c *connection) client() (queue.Client, error) {
	if err := c.check(); err != nil {
		return queue.Client{}, err
	}
	conn, err := c.Dial(append(wire.Timing{}.Persistent(), nats.Name("graphfuse client"))...)
	return queue.Client{Conn: conn, Replicas: c.replicas}, err
}

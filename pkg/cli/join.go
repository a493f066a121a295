package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/install"
	"github.com/espalier-fleet/espalier/internal/join"
	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/ocm"
)

type joinOptions struct {
	agent                       process
	cluster, server, token      string
	caData, caFile, proxyCAFile string
	proxyURL                    string
	wait                        bool
}

func newJoinCommand(t *target) *cobra.Command {
	o := joinOptions{agent: process{account: client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.Agent}}}
	cmd := &cobra.Command{
		Use:   "join --hub-apiserver URL --hub-token TOKEN --cluster-name NAME --external",
		Short: "Join this cluster to a hub",
		Long: `Check the hub, install the agent's CRDs, service account and role on this cluster,
and print the command that starts espalier-agent under that service account.
"espalier token create" on the hub prints a join command to paste.

Run it again to give a joined cluster a new token, CA, proxy or hub address. A running
agent takes them up by itself, and workloads stay.`,
		Args: cobra.NoArgs,
	}
	o.agent.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.cluster, "cluster-name", "", "this cluster's name on the hub")
	flags.StringVar(&o.server, "hub-apiserver", "", "the https://HOST:PORT of the hub's API server")
	flags.StringVar(&o.token, "hub-token", "", "a join token")
	flags.StringVar(&o.caData, "hub-ca-data", "", "the hub's CA, as PEM in base64 (default: the system's roots)")
	flags.StringVar(&o.caFile, "ca-file", "", "a PEM file with the hub's CA")
	flags.StringVar(&o.proxyURL, "proxy-url", "", "the proxy through which this cluster reaches the hub")
	flags.StringVar(&o.proxyCAFile, "proxy-ca-file", "", "a PEM file with the CA of an HTTPS proxy")
	flags.BoolVar(&o.wait, "wait", false, "return only when the cluster is accepted and heard")
	return t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error { return o.run(ctx, s) })
}

func (o *joinOptions) run(ctx context.Context, s *session) error {
	hub, err := o.link()
	if err != nil {
		return err
	}
	if err := o.agent.prepare(s); err != nil {
		return err
	}
	known, err := checkHub(ctx, hub, o.cluster)
	if err != nil {
		return err
	}
	membership, err := install.ReadMembership(ctx, s)
	if err != nil {
		return fmt.Errorf("read the cluster that is to join, at %s: %w", s.config.Host, err)
	}
	if membership.Cluster != "" && membership.Cluster != o.cluster {
		return fmt.Errorf(`this cluster has joined as %q: keep that name, or run "espalier unjoin" first`, membership.Cluster)
	}
	if known != nil && join.ClaimedByAnother(known, membership.Agent) {
		s.note("Warning: %s", join.NameInUse(o.cluster))
	}

	joinID, err := install.Agent(ctx, s, o.cluster, hub)
	if err != nil {
		return err
	}
	if err := o.agent.handOver(ctx, s); err != nil || !o.wait {
		return err
	}
	if err := s.awaitAgent(ctx, joinID); err != nil {
		return err
	}
	s.note("Cluster %s has joined.", o.cluster)
	return nil
}

func (o *joinOptions) link() (hublink.Link, error) {
	link := hublink.Link{
		Endpoint:   hublink.Endpoint{Name: "hub", Server: o.server, ProxyURL: o.proxyURL},
		Credential: hublink.Credential{Token: strings.TrimSpace(o.token)},
	}
	var err error
	switch {
	case o.server == "" || link.Token == "":
		return link, errors.New(`--hub-apiserver and --hub-token are needed: "espalier token create" on the hub prints the whole command`)
	case o.cluster == "":
		return link, errors.New("--cluster-name is needed: choose this cluster's name on the hub")
	case o.caData != "" && o.caFile != "":
		return link, errors.New("give the hub's CA once: with --hub-ca-data or with --ca-file")
	case o.proxyCAFile != "" && (o.proxyURL == "" || o.caData+o.caFile == ""):
		return link, errors.New("--proxy-ca-file takes the place of the system's roots, so it needs --proxy-url and the hub's CA too")
	case o.caFile != "":
		if link.CA, err = readCAFile(o.caFile); err != nil {
			return link, fmt.Errorf("--ca-file: %w", err)
		}
	case o.caData != "":
		if link.CA, err = base64.StdEncoding.DecodeString(strings.TrimSpace(o.caData)); err != nil {
			return link, fmt.Errorf("--hub-ca-data is not base64 (%w): paste the whole join command, or use --ca-file", err)
		}
	}
	if o.proxyCAFile != "" {
		proxyCA, err := readCAFile(o.proxyCAFile)
		if err != nil {
			return link, fmt.Errorf("--proxy-ca-file: %w", err)
		}
		link.CA = bytes.Join([][]byte{bytes.TrimSpace(link.CA), proxyCA}, []byte("\n"))
	}
	return link, errors.Join(join.CheckName(o.cluster), link.Check())
}

// readCAFile keeps only the certificates, for such a file may hold a key too.
func readCAFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	certificates, err := cert.ParseCertsPEM(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s holds no PEM certificate: give the file that starts with -----BEGIN CERTIFICATE-----", path)
	}
	return cert.EncodeCertificates(certificates...)
}

func (s *session) awaitAgent(ctx context.Context, joinID string) error {
	return s.await(ctx, func() (string, error) {
		var status corev1.ConfigMap
		if err := s.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.StatusConfigMap}, &status); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		switch reason, message := status.Data[layout.StatusReason], status.Data[layout.StatusMessage]; {
		case status.Annotations[layout.AnnotationJoinID] != joinID:
			return "espalier-agent is not running", nil
		case reason == layout.ReasonConnected:
			return "", nil
		case reason == layout.ReasonRefused:
			return "", errors.New(message)
		default:
			return message, nil
		}
	})
}

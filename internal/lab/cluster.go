package lab

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
)

// Part is one of a cluster's programs.
type Part string

// The parts of a cluster. Espalier is the hub on the hub, and the agent elsewhere.
const (
	Espalier          Part = "espalier"
	APIServer         Part = "apiserver"
	ControllerManager Part = "controller-manager"
	Etcd              Part = "etcd"
)

const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [{"level": "Metadata"}]}`

var controllers = []string{
	"csrsigning", "csrcleaner", "garbagecollector", "namespace", "serviceaccount", "serviceaccount-token",
	"clusterrole-aggregation", "root-ca-cert-publisher", "pvc-protection", "pv-protection",
	"deployment", "replicaset", "daemonset", "statefulset", "job", "ttl-after-finished",
}

// Cluster is a real control plane with one simulated node, unless it is on a Machine.
type Cluster struct {
	Name string
	// Kubeconfig is the path of an administrator's kubeconfig, and Config its content.
	Kubeconfig string
	Config     *rest.Config

	lab      *Lab
	machine  *Machine
	port     string
	etcd     string
	etcdPeer string
	core     kubernetes.Interface

	mu    sync.Mutex
	parts map[Part]*process
}

func (c *Cluster) path(name string) string {
	return filepath.Join(c.lab.dataDir(), c.Name, name)
}

// Log is the path of a part's log, or of the audit log for "audit".
func (c *Cluster) Log(part Part) string {
	return filepath.Join(c.lab.logDir(), c.Name+"-"+string(part)+".log")
}

func (c *Cluster) boot(ctx context.Context) error {
	var addresses [3]string
	for i := range addresses {
		var err error
		if addresses[i], err = FreeAddress(ctx); err != nil {
			return err
		}
	}
	etcd := "http://" + addresses[1]
	peer := "http://" + addresses[2]
	c.etcd = etcd
	c.etcdPeer = peer
	_, c.port, _ = net.SplitHostPort(addresses[0])
	site := c.site()
	if err := c.writeFiles(site.hosts); err != nil {
		return err
	}
	c.define(Etcd, site.command(c.lab.controlPlane.Etcd, nil,
		"--data-dir="+c.path("etcd"), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)...)
	c.define(APIServer, site.command(c.lab.controlPlane.APIServer, site.apiServerFlags,
		"--etcd-servers="+etcd, "--bind-address="+site.hosts[0], "--advertise-address="+site.hosts[0], "--secure-port="+c.port,
		"--tls-cert-file="+c.path("serving.crt"), "--tls-private-key-file="+c.path("serving.key"),
		"--tls-sni-cert-key="+c.path("public.crt")+","+c.path("public.key"),
		"--client-ca-file="+c.path("ca.crt"), "--authorization-mode=RBAC", "--enable-bootstrap-token-auth",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file="+c.path("accounts.key"),
		"--service-account-signing-key-file="+c.path("accounts.key"),
		"--allow-privileged", "--profiling=false",
		"--audit-policy-file="+c.path("audit.json"), "--audit-log-path="+c.Log("audit"), "--audit-log-maxsize=4096")...)
	c.define(ControllerManager, site.command(c.lab.controlPlane.ControllerManager, site.controllerFlags,
		"--kubeconfig="+c.path("controllers.kubeconfig"), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=500", "--kube-api-burst=1000",
		"--cluster-signing-cert-file="+c.path("ca.crt"), "--cluster-signing-key-file="+c.path("ca.key"),
		"--cluster-signing-duration="+cmp.Or(c.lab.options.CertificateLifetime, 365*24*time.Hour).String(),
		"--service-account-private-key-file="+c.path("accounts.key"), "--root-ca-file="+c.path("ca.crt"))...)
	c.parts[Etcd].start()
	if err := c.Start(ctx, APIServer); err != nil || c.machine != nil {
		return err
	}
	return simulateNode(ctx, c.lab.lifetime, c.core, c.Name+"-node")
}

func (c *Cluster) writeFiles(hosts []string) error {
	ca, err := NewCA(c.Name + "-ca")
	if err != nil {
		return err
	}
	serving, servingErr := ca.Serving(hosts[0], hosts[1:]...)
	accountsKey, accountsErr := keyutil.MakeEllipticPrivateKeyPEM()
	endpoint := hublink.Endpoint{Name: c.Name, Server: "https://" + net.JoinHostPort(hosts[0], c.port), CA: ca.Cert}
	admin, adminErr := writeKubeconfig(c.Kubeconfig, endpoint, ca, "lab-admin")
	_, controllersErr := writeKubeconfig(c.path("controllers.kubeconfig"), endpoint, ca, "system:kube-controller-manager")
	_, publicErr := c.ReplacePublicCA()
	if err := errors.Join(servingErr, accountsErr, adminErr, controllersErr, publicErr); err != nil {
		return err
	}
	c.Config = admin.Config()
	c.core, err = kubernetes.NewForConfig(c.Config)
	return errors.Join(err, c.writePair("ca", ca), c.writePair("serving", serving),
		c.writePair("admin", &KeyPair{Cert: admin.Cert, Key: admin.Key}),
		writeFile(c.path("accounts.key"), accountsKey), writeFile(c.path("audit.json"), []byte(auditPolicy)))
}

// ReplacePublicCA gives the API server's second address, https://localhost:PORT,
// a certificate from a new CA. Restart the API server for it to take effect.
func (c *Cluster) ReplacePublicCA() (hublink.Endpoint, error) {
	ca, err := NewCA(c.Name + "-public-ca")
	if err != nil {
		return hublink.Endpoint{}, err
	}
	serving, err := ca.Serving("localhost")
	if err != nil {
		return hublink.Endpoint{}, err
	}
	return hublink.Endpoint{Name: c.Name, Server: "https://localhost:" + c.port, CA: ca.Cert}, c.writePair("public", serving)
}

// ServingCertificate lets a proxy on loopback stand in for the API server.
func (c *Cluster) ServingCertificate() (tls.Certificate, error) {
	return tls.LoadX509KeyPair(c.path("serving.crt"), c.path("serving.key"))
}

func writeKubeconfig(path string, endpoint hublink.Endpoint, ca *KeyPair, user string) (hublink.Link, error) {
	pair, err := ca.administrator(user)
	if err != nil {
		return hublink.Link{}, err
	}
	kubeconfig, err := endpoint.Kubeconfig(clientcmdapi.AuthInfo{ClientCertificateData: pair.Cert, ClientKeyData: pair.Key})
	return hublink.Link{Endpoint: endpoint, Credential: hublink.Credential{Cert: pair.Cert, Key: pair.Key}}, errors.Join(err, writeFile(path, kubeconfig))
}

func (c *Cluster) writePair(name string, pair *KeyPair) error {
	return errors.Join(writeFile(c.path(name+".crt"), pair.Cert), writeFile(c.path(name+".key"), pair.Key))
}

func writeFile(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

// define sets how a part is run, and ends what ran as that part before.
func (c *Cluster) define(part Part, command ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier := c.parts[part]; earlier != nil {
		earlier.kill()
	}
	c.parts[part] = &process{command: command, log: c.Log(part), env: []string{"TMPDIR=" + c.path("")}}
}

// Run starts a program that lives as long as the lab, as a further part.
func (c *Cluster) Run(ctx context.Context, part Part, command ...string) error {
	c.define(part, command...)
	return c.Start(ctx, part)
}

func (c *Cluster) part(part Part) (*process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.parts[part]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("the lab does not run %q on %s", part, c.Name)
}

// PID is the process id of a part, or zero while it is not running.
func (c *Cluster) PID(part Part) int {
	if p, err := c.part(part); err == nil {
		return int(p.pid.Load())
	}
	return 0
}

// Stop kills a part.
func (c *Cluster) Stop(part Part) error {
	p, err := c.part(part)
	if err == nil {
		p.kill()
	}
	return err
}

// Start runs a part with the port and data that it had. It waits for an API server to be ready.
func (c *Cluster) Start(ctx context.Context, part Part) error {
	p, err := c.part(part)
	if err != nil {
		return err
	}
	running := p.pid.Load() != 0
	p.start()
	if part != APIServer || running {
		return nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		return c.core.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error() == nil, nil
	}); err != nil {
		return fmt.Errorf("the API server of %s did not get ready (%w): see %s", c.Name, err, c.Log(APIServer))
	}
	// A controller manager that lived through an outage would back off for up to a minute.
	return errors.Join(c.Stop(ControllerManager), c.Start(ctx, ControllerManager))
}

// ShutDown kills every part.
func (c *Cluster) ShutDown() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.parts {
		p.kill()
	}
}

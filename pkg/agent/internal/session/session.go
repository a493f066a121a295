package session

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/addon"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/connection"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/heartbeat"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/identity"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/sealing"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/work"
)

// session is the agent's dealings with the hub under one certificate. A new
// certificate starts a new session, whose first act is a heartbeat.
type session struct {
	Agent
	description description
	link        hublink.Link
	keeper      *identity.Keeper
	keys        *sealing.Keys
	report      *connection.Report
}

// run serves the hub while it accepts the cluster.
func (s session) run(ctx context.Context) error {
	clusters, err := clusterclient.NewForConfig(s.link.Config())
	if err != nil {
		return fmt.Errorf("connect to the hub: %w", err)
	}
	self := watchcache.NewMirror(clusters.ManagedClusters(), &clusterv1.ManagedCluster{}, watchcache.Selection{Name: s.Cluster})
	changed := timing.NewSignal()
	self.OnChange(func(*clusterv1.ManagedCluster) { changed.Notify() })
	go self.Run(ctx)

	var serving background
	defer serving.stop()
	var beat *heartbeat.Heartbeat
	const firstDiagnosis, laterDiagnoses = time.Second, 10 * time.Second
	for wait := firstDiagnosis; changed.Wait(ctx, wait); wait = laterDiagnoses {
		cluster, exists := self.Get("", s.Cluster)
		switch {
		case !exists || !accepted(cluster):
			serving.stop()
			s.explainIdle(ctx, clusters, cluster)
		case serving.running():
			beat.ClusterChanged()
		default:
			if beat, err = s.serve(ctx, &serving, self); err != nil {
				return err
			}
		}
	}
	return nil
}

func accepted(cluster *clusterv1.ManagedCluster) bool {
	return cluster.Spec.HubAcceptsClient && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted)
}

func (s session) serve(ctx context.Context, serving *background, self *watchcache.Mirror[*clusterv1.ManagedCluster]) (*heartbeat.Heartbeat, error) {
	hub := s.link.Config()
	hubHash := ocm.HubHash(s.link.Server)
	engine, err := work.NewEngine(work.Config{
		Hub: hub, Spoke: s.Spoke, HubHash: hubHash, Cluster: s.Cluster,
		AgentID: s.keeper.AgentName(), HashKey: s.keeper.HashKey(), SealingKeys: s.keys.All,
		EvictionGrace: s.EvictionGrace, RawFeedback: s.RawFeedback, Repaired: s.Metrics.Repaired,
		KindRules: []work.KindRule{kapp.Rule{}}, Turns: s.WorkTurns,
	})
	if err != nil {
		return nil, err
	}
	beat, err := heartbeat.New(heartbeat.Config{
		Hub: hub, Spoke: s.Spoke, HubHash: hubHash, Cluster: s.Cluster, Self: self, Claims: s.Claims, Describe: s.description.applyTo,
		Certificate: s.keeper.Conditions, SealingKey: s.keys.Offer, Doubts: engine.ReportDoubts, Outcome: s.noteContact,
	})
	if err != nil {
		return nil, err
	}
	addOns, err := addon.NewKeeper(addon.Config{
		Hub: s.link, Spoke: s.Core, Cluster: s.Cluster, Driver: s.AddOnAuth, TokenLifetime: s.AddOnTokenLifetime, Spared: engine.Spares,
	})
	if err != nil {
		return nil, err
	}
	serving.start(ctx, beat.Run, engine.Run, addOns.Run)
	return beat, nil
}

// explainIdle says why the agent does nothing. cluster is nil if it cannot be seen.
func (s session) explainIdle(ctx context.Context, clusters clusterclient.ClusterV1Interface, cluster *clusterv1.ManagedCluster) {
	if cluster != nil {
		state := connection.AwaitingAcceptance(s.Cluster)
		if c := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionHubAccepted); c != nil && c.Status == metav1.ConditionFalse {
			state = connection.State{Reason: "NotAccepted", Message: c.Message}
		}
		s.report.Session(state)
		return
	}
	asking, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if _, err := clusters.ManagedClusters().Get(asking, s.Cluster, metav1.GetOptions{}); err != nil && ctx.Err() == nil {
		s.noteContact(err)
	}
}

// noteContact takes the outcome of a heartbeat or a like call.
func (s session) noteContact(err error) {
	if err == nil {
		s.Metrics.Heard()
		s.report.Session(connection.Connected(s.link.Server, s.Cluster))
		return
	}
	fault := s.link.Diagnose(err)
	switch fault.Reason {
	case hublink.ReasonRejected:
		s.keeper.Doubt()
	case hublink.ReasonForbidden:
		fault.Message = fmt.Sprintf(
			"the hub at %s gives this agent no access as cluster %q, which is not accepted, or was detached or replaced; its workloads stay: accept it on the hub, or run \"espalier join\" again",
			s.link.Server,
			s.Cluster,
		)
	}
	s.report.Session(connection.State(fault))
}

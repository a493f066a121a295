package addonfleet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/revision"
)

func version(hash string) *revision.Revision {
	if hash == "-" {
		return nil
	}
	return &revision.Revision{Stored: true, Configs: []revision.Config{{SpecHash: hash}}}
}

// clusterAt reads "ADMITTED LAST-GOOD STATE", and wants version 2. Its state is ok, failed, or broke after it ran.
func clusterAt(name, text string) *member {
	words := strings.Fields(text)
	m := &member{desired: version("2"), admitted: version(words[0]), lastGood: version(words[1]), addOn: &addonv1beta1.ManagedClusterAddOn{}}
	m.cluster = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	m.cluster.Status.Conditions = []metav1.Condition{kube.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	if m.admitted != nil {
		status := &m.addOn.Status
		status.ConfigReferences = m.admitted.References(nil)
		if words[2] != "failed" {
			status.ConfigReferences[0].LastAppliedConfig = status.ConfigReferences[0].DesiredConfig
		}
		status.Conditions = []metav1.Condition{kube.False("Progressing", map[string]string{"ok": "Completed", "failed": "Failed", "broke": "Failed"}[words[2]], "")}
	}
	return m
}

func TestDecide(t *testing.T) {
	const fresh = "- - -"
	two := map[string]bool{version("2").ID(): true}
	for _, tc := range []struct {
		name     string
		history  history
		clusters []string
		// want has each cluster's next version, and then what is remembered of version 2.
		want string
	}{
		{"one goes first", history{}, []string{"1 - ok", "1 - ok"}, "2 -"},
		{"the next follows its success", history{}, []string{"2 1 ok", "1 - ok"}, "- 2"},
		{"a completed rollout is proven", history{}, []string{"2 1 ok", "2 1 ok"}, "- - proven"},
		{"a failure halts, and a newcomer gets the last good one", history{}, []string{"2 1 failed", "1 - ok", fresh}, "- - 1"},
		{"automatic rollback returns all that it touched", history{automatic: true}, []string{"2 1 ok", "2 1 failed", "1 - ok"}, "1 1 - rejected"},
		{"a first install has nowhere to return to", history{automatic: true}, []string{"2 - failed", fresh}, "- -"},
		{"a rejected one is not tried again", history{rejected: two}, []string{"1 1 ok", fresh}, "- 1 rejected"},
		{"a proven one is not blamed for a later fault", history{automatic: true, proven: two}, []string{"2 1 broke", "2 1 failed", fresh}, "- - 2 proven"},
		{"but can be rolled back by hand", history{requested: true, proven: two}, []string{"2 1 ok"}, "1 rejected"},
		{"a change of config clears a rejection", history{rejected: map[string]bool{"earlier": true}}, []string{"1 1 ok"}, "2"},
	} {
		s, h := &scope{}, historyOf(&metav1.ObjectMeta{})
		h.automatic, h.requested = tc.history.automatic, tc.history.requested
		maps.Copy(h.rejected, tc.history.rejected)
		maps.Copy(h.proven, tc.history.proven)
		s.strategy.RolloutStrategy = clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)}}
		for i, text := range tc.clusters {
			s.members = append(s.members, clusterAt(strconv.Itoa(i), text))
		}
		decide([]*scope{s}, h, time.Now())
		var got []string
		for _, m := range s.members {
			got = append(got, cmp.Or(m.next, &revision.Revision{Configs: []revision.Config{{SpecHash: "-"}}}).Configs[0].SpecHash)
		}
		got = slices.Concat(got, slices.Repeat([]string{"rejected"}, len(h.rejected)), slices.Repeat([]string{"proven"}, len(h.proven)))
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %v, want %s", tc.name, got, tc.want)
		}
	}
}

package revision

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func config(resource, name string) addonv1beta1.AddOnConfig {
	return addonv1beta1.AddOnConfig{
		ConfigGroupResource: addonv1beta1.ConfigGroupResource{Resource: resource},
		ConfigReferent:      addonv1beta1.ConfigReferent{Name: name},
	}
}

func TestTheHighestLevelThatNamesATypeReplacesItsList(t *testing.T) {
	got := ""
	for _, c := range Effective(
		[]addonv1beta1.AddOnConfig{config("z", "default"), config("a", "default"), config("m", addonv1beta1.ReservedNoDefaultConfigName)},
		[]addonv1beta1.AddOnConfig{config("a", "second"), config("a", "first"), config("a", "second")},
		[]addonv1beta1.AddOnConfig{config("z", "")},
	) {
		got += fmt.Sprint(state.ConfigKey(c), " ")
	}
	if want := "a//second a//first z//default "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStoredRevisionOpens(t *testing.T) {
	object := metav1.ObjectMeta{Annotations: map[string]string{
		state.AdmittedRevision.Name: `{"configs":[{"group":"g","resource":"r","namespace":"n","name":"c","specHash":"h"}],"stored":true,"from":"n/p","since":"2026-01-01T00:00:00Z"}`,
	}}
	// The ID is stored too, in the list of rejected revisions.
	r, err := state.AdmittedRevision.Read(&object)
	if err != nil {
		t.Fatal(err)
	}
	if !r.Stored || r.Hashes() != `{"r.g/n/c":"h"}` || r.ID() != "4913243790" {
		t.Errorf("got %+v with ID %s", r, r.ID())
	}
}

func TestAManagersHashAndProgressSurviveMirroring(t *testing.T) {
	r := state.Revision{Configs: []state.PinnedConfig{{AddOnConfig: config("r", "own")}}}
	references := r.References(nil)
	references[0].DesiredConfig.SpecHash = "theirs"
	references[0].LastObservedGeneration = 7
	references = r.References(references)
	if current, ran := r.Reported(references); !current || ran || references[0].DesiredConfig.SpecHash != "theirs" || references[0].LastObservedGeneration != 7 {
		t.Errorf("got %+v, current %t, ran %t", references[0], current, ran)
	}
}

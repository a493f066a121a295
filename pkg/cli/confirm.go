package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	// recordingGrace is how long a wait may take to appear after its cause. The hub judges removals once they have been steady for 2 s.
	recordingGrace = 6 * time.Second
	// steadyFor is how long a list must not change before it is shown, because the hub records a wait cluster by cluster.
	steadyFor = 500 * time.Millisecond
)

type confirmOptions struct {
	clusters []string
	keep     bool
	output   *format
}

func newConfirmCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "confirm [ADDON | bundle/NAMESPACE/NAME | replicaset/NAMESPACE/NAME]",
		Short: "List the deletions that wait, and let them go ahead",
		Long: `A change that would delete data, or take an add-on from many clusters at once, waits for a person.
This lists what would go, from which clusters and because of which change, and asks. The answer
covers what was listed, and nothing that comes later. If the change was a mistake, undo it instead.

With --keep nothing is deleted: the objects stay on their clusters, and Espalier stops managing them.
Without a name, this lists all that waits in the fleet, and changes nothing.`,
		Example: "  espalier confirm\n  espalier confirm postgres --clusters edge-1\n  espalier confirm bundle/fleet/base --keep --yes",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("name one add-on, bundle or replica set, and its clusters with --clusters: %s", cmd.UseLine())
			}
			return nil
		},
		ValidArgsFunction: t.completeOwners,
	}
	o := confirmOptions{output: addFormatFlag(cmd)}
	cmd.Flags().Lookup("output").Usage = "print every wait as json or yaml, and change nothing"
	clusters := addClustersFlag(cmd)
	cmd.Flags().Lookup("clusters").Usage = "only what waits on these clusters"
	cmd.Flags().BoolVar(&o.keep, "keep", false, "hand the objects back to their clusters, and delete none")
	return t.runAsking(cmd, func(ctx context.Context, s *session, args []string) (*proposal, error) {
		o.clusters = *clusters
		answers := o.keep || cmd.Flags().Changed("yes")
		switch {
		// An empty variable in a script must not widen the answer to the whole fleet.
		case cmd.Flags().Changed("clusters") && (len(o.clusters) == 0 || slices.Contains(o.clusters, "")):
			return nil, errors.New("--clusters has an empty name: name the clusters, or leave it out for all")
		case answers && *o.output != "":
			return nil, errors.New("--output only lists: leave out either it, or --yes and --keep")
		case answers && len(args) == 0:
			return nil, fmt.Errorf("name what to answer: %s", cmd.UseLine())
		case len(args) == 0:
			return nil, s.listFleetWaits(ctx, o)
		}
		named, err := parseOwner(args[0])
		if err != nil {
			return nil, err
		}
		return s.proposeAnswer(ctx, named, o)
	})
}

func (s *session) listFleetWaits(ctx context.Context, o confirmOptions) error {
	if err := s.checkClusters(ctx, o.clusters, nil); err != nil {
		return err
	}
	open, err := s.fleetWaits(ctx)
	if err != nil {
		return err
	}
	open.waiting = onClusters(open.waiting, o.clusters)
	if err := s.printWaits(open, o, "No deletion waits"); err != nil {
		return err
	}
	var commands []string
	for _, w := range open.waiting {
		commands = append(commands, s.confirmCommand(w.owners[len(w.owners)-1], o.clusters...))
	}
	if len(commands) > 0 && *o.output == "" {
		slices.Sort(commands)
		s.note("Undo the change, or answer with:")
		for _, command := range slices.Compact(commands) {
			s.note("  %s", command)
		}
	}
	return errors.Join(open.damaged...)
}

func (s *session) proposeAnswer(ctx context.Context, named owner, o confirmOptions) (*proposal, error) {
	if err := s.checkNames(ctx, named, o.clusters); err != nil {
		return nil, err
	}
	open, err := s.steadyWaits(ctx, named, o.clusters)
	if err != nil {
		return nil, err
	}
	if err := s.printWaits(open, o, "No deletion of "+named.String()+" waits"); err != nil {
		return nil, err
	}
	if len(open.waiting) == 0 || *o.output != "" {
		return nil, errors.Join(open.damaged...)
	}
	where := countClusters(clustersOf(open.waiting))
	answer := deletion.Delete
	question := fmt.Sprintf("Let this go ahead on %s?", where)
	done := fmt.Sprintf("Confirmed: the deletion goes ahead on %s.", where)
	if o.keep {
		answer = deletion.Keep
		question = fmt.Sprintf("Delete none of this, and hand it back to %s?", where)
		done = fmt.Sprintf("Kept: the objects stay on %s, and Espalier lets go of them.", where)
	}
	return &proposal{question: question, carryOut: func(ctx context.Context) error {
		err := eachAtOnce(open.waiting, func(w waiting) error { return s.answer(ctx, w, answer) })
		if apierrors.IsForbidden(err) && len(o.clusters) == 0 {
			err = s.answerOnOwner(ctx, named, open.waiting, answer, err)
		}
		if err != nil {
			return err
		}
		s.say("%s", done)
		later, err := s.waitsOf(ctx, named, o.clusters)
		if len(later.waiting) > 0 {
			s.say("More has begun to wait on %s, and is not covered: %q lists it.", countClusters(clustersOf(later.waiting)), s.confirmCommand(named, o.clusters...))
		}
		return errors.Join(err, errors.Join(later.damaged...))
	}}, nil
}

// checkNames tells a misspelt name from one for which nothing waits. A deleted owner is known by what it left.
func (s *session) checkNames(ctx context.Context, named owner, clusters []string) error {
	carriers, err := s.carriersOf(ctx, named)
	if err != nil {
		return err
	}
	if len(carriers) == 0 {
		object, err := s.findOwner(ctx, named)
		if err != nil {
			return err
		}
		if object == nil {
			return fmt.Errorf("the hub has no %s, and no cluster has it: %q lists all that waits", named, s.command("confirm"))
		}
	}
	return s.checkClusters(ctx, clusters, carriers)
}

func (s *session) checkClusters(ctx context.Context, clusters []string, carriers []carrier) error {
	return eachOf(clusters, func(name string) error {
		if slices.ContainsFunc(carriers, func(c carrier) bool { return c.Namespace == name }) {
			return nil
		}
		_, err := s.cluster(ctx, name)
		return err
	})
}

// waitsOf returns what waits on those clusters, or with none on all.
func (s *session) waitsOf(ctx context.Context, named owner, clusters []string) (openWaits, error) {
	carriers, err := s.carriersOf(ctx, named)
	if err != nil {
		return openWaits{}, err
	}
	if len(clusters) > 0 {
		carriers = slices.DeleteFunc(carriers, func(c carrier) bool { return !slices.Contains(clusters, c.Namespace) })
	}
	return s.waitsOn(ctx, carriers)
}

// steadyWaits gives the hub time to record the waits of a change that was made just now.
func (s *session) steadyWaits(ctx context.Context, named owner, clusters []string) (openWaits, error) {
	grace := recordingGrace
	if deadline, limited := ctx.Deadline(); limited {
		grace = min(grace, time.Until(deadline)/2)
	}
	started := time.Now()
	var before openWaits
	for {
		open, err := s.waitsOf(ctx, named, clusters)
		if err != nil {
			return open, err
		}
		found := clustersOf(open.waiting)
		missing := len(found) == 0 || slices.ContainsFunc(clusters, func(name string) bool { return !slices.Contains(found, name) })
		steady := slices.EqualFunc(before.waiting, open.waiting, sameWaits)
		if steady && (!missing || time.Since(started) >= grace) {
			return open, nil
		}
		if !timing.Pause(ctx, steadyFor) {
			return open, fmt.Errorf("gave up before the list of what waits was steady, and changed nothing: %w", ctx.Err())
		}
		before = open
	}
}

func sameWaits(a, b waiting) bool {
	return a.UID == b.UID && slices.EqualFunc(a.waits, b.waits, func(x, y state.DeletionWait) bool { return x.Since.Equal(y.Since) })
}

func onClusters(open []waiting, clusters []string) []waiting {
	return slices.DeleteFunc(open, func(w waiting) bool { return len(clusters) > 0 && !slices.Contains(clusters, w.Namespace) })
}

func clustersOf(open []waiting) []string {
	clusters := make([]string, len(open))
	for i, w := range open {
		clusters[i] = w.Namespace
	}
	return clusters
}

// listedWait is one item of "confirm --output".
type listedWait struct {
	Cluster string `json:"cluster"`
	// Owners are the arguments with which "confirm" answers it.
	Owners []string `json:"owners"`
	// Removal is false if only the objects would go.
	Removal bool `json:"removal"`
	state.DeletionWait
}

// printWaits says nothingWaits of the clusters that were asked for and have no wait.
func (s *session) printWaits(open openWaits, o confirmOptions, nothingWaits string) error {
	listed := []listedWait{}
	for _, w := range open.waiting {
		var owners []string
		for _, named := range w.owners {
			owners = append(owners, named.argument())
		}
		for _, wait := range w.waits {
			listed = append(listed, listedWait{Cluster: w.Namespace, Owners: owners, Removal: wait.Scope == state.Removal, DeletionWait: wait})
		}
	}
	return o.output.print(s.out, listed, func() error {
		found := clustersOf(open.waiting)
		idle := slices.DeleteFunc(slices.Clone(o.clusters), func(name string) bool { return slices.Contains(found, name) })
		switch {
		case len(open.damaged) > 0:
		case len(idle) > 0:
			s.say("%s on %s.", nothingWaits, describeClusters(idle))
		case len(found) == 0:
			s.say("%s.", nothingWaits)
		}
		_, err := io.WriteString(s.out, describeLosses(lossesOf(open.waiting)))
		return err
	})
}

// answer covers the listed waits of one carrier. A wait that has grown since has a later time.
func (s *session) answer(ctx context.Context, w waiting, answer deletion.Answer) error {
	newest := slices.MaxFunc(w.waits, func(a, b state.DeletionWait) int { return a.Since.Compare(b.Since) })
	if err := s.annotate(ctx, w.DeepCopy(), answer.Annotation(), deletion.Stamp(newest.Since)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("answer for %s on %s: %w", w.owners[0], w.Namespace, err)
	}
	return nil
}

// answerOnOwner is for an author, who may write the add-on and nothing in its clusters' namespaces. refusal is the result if the owner is gone.
func (s *session) answerOnOwner(ctx context.Context, named owner, listed []waiting, answer deletion.Answer, refusal error) error {
	object, err := s.findOwner(ctx, named)
	if object == nil {
		return cmp.Or(err, refusal)
	}
	var newest time.Time
	for _, w := range listed {
		for _, wait := range w.waits {
			if wait.Since.After(newest) {
				newest = wait.Since
			}
		}
	}
	return s.annotate(ctx, object, answer.Annotation(), deletion.Stamp(newest))
}

// annotate fails if another object has taken the name.
func (s *session) annotate(ctx context.Context, object client.Object, key, value string) error {
	metadata := map[string]any{"uid": object.GetUID(), "annotations": map[string]string{key: value}}
	patch, _ := json.Marshal(map[string]any{"metadata": metadata}) // It holds only strings.
	return s.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

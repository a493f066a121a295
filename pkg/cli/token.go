package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func newTokenCommand(t *target) *cobra.Command {
	return group("token", "Make, list and revoke the tokens that clusters join with", newTokenCreateCommand(t), newTokenListCommand(t), newTokenRevokeCommand(t))
}

// createdToken is what "token create" prints as data.
type createdToken struct {
	join.Token
	Secret       string `json:"token"`
	HubAPIServer string `json:"hubAPIServer"`
	HubCAData    []byte `json:"hubCAData,omitempty"`
	JoinCommand  string `json:"joinCommand"`
}

func newTokenCreateCommand(t *target) *cobra.Command {
	var token join.Token
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Make a join token and print the command that uses it",
		Long: `Make a join token, and print the join command alone on standard output. The command
carries the hub's CA, so the token is never sent to a server that cannot be verified.`,
		Example: "  espalier token create --cluster edge-1 --auto-accept",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&token.Cluster, "cluster", "", "the only cluster name that the token can join under")
	cmd.Flags().BoolVar(&token.AutoAccept, "auto-accept", false, `accept new clusters without "espalier accept"`)
	ttl := cmd.Flags().Duration("ttl", time.Hour, "how long the token lasts; the cluster must be accepted within it")
	server := cmd.Flags().String("hub-apiserver", "", "the hub's address as clusters reach it (default: the one in your kubeconfig)")
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		hub, err := steps.EndpointOf(s.config)
		if err != nil {
			return err
		}
		hub.Server = cmp.Or(*server, hub.Server)
		if err := checkTokenFlags(token.Cluster, *ttl); err != nil {
			return err
		}
		if err := hub.Check(); err != nil {
			return fmt.Errorf("--hub-apiserver: %w", err)
		}
		runsAs, err := steps.AgentFlags(ctx, s)
		if err != nil {
			return err
		}
		created, err := s.createToken(ctx, token, *ttl)
		if err != nil {
			return err
		}

		words := []string{"espalier", "join", "--hub-apiserver", hub.Server, "--hub-token", created.Secret}
		if len(hub.CA) > 0 {
			words = append(words, "--hub-ca-data", base64.StdEncoding.EncodeToString(hub.CA))
		}
		words = append(words, runsAs...)
		var missing []string
		if len(runsAs) == 0 {
			missing = append(missing, "--image IMAGE")
		}
		if token.Cluster != "" {
			words = append(words, "--cluster-name", token.Cluster)
		} else {
			missing = append(missing, "--cluster-name NAME")
		}
		hint := ""
		if len(missing) > 0 {
			hint = ", adding " + strings.Join(missing, " and ")
		}
		created.HubAPIServer = hub.Server
		created.HubCAData = hub.CA
		created.JoinCommand = program.ShellCommand(words...)
		return output.print(s.out, created, func() error {
			s.note("Token %s lasts until %s. Run this against the cluster that is to join%s:", created.ID, created.Expires.Format(time.RFC3339), hint)
			s.say("%s", created.JoinCommand)
			return nil
		})
	})
}

func checkTokenFlags(cluster string, ttl time.Duration) error {
	const longest = 365 * 24 * time.Hour
	if ttl < time.Second || ttl > longest {
		return errors.New("--ttl must be between 1s and 8760h")
	}
	if cluster == "" {
		return nil
	}
	return join.CheckName(cluster)
}

func (s *session) createToken(ctx context.Context, token join.Token, ttl time.Duration) (_ createdToken, err error) {
	if err := s.Get(ctx, client.ObjectKey{Namespace: ocm.TokenNamespace, Name: ocm.BootstrapAccount}, &corev1.ServiceAccount{}); apierrors.IsNotFound(err) {
		return createdToken{}, notAHubError(s.config.Host)
	}
	token.ID = strings.ToLower(rand.Text()[:8])
	token.Expires = time.Now().Add(ttl).UTC().Truncate(time.Second)
	account := token.Account()
	if err := s.Create(ctx, account); err != nil {
		return createdToken{}, fmt.Errorf("make the token's service account: %w", err)
	}
	defer func() {
		if err != nil {
			_, _ = s.revokeToken(context.WithoutCancel(ctx), token) // Failing that, the hub removes it when it expires.
		}
	}()
	if err := s.Create(ctx, token.Binding()); err != nil {
		return createdToken{}, fmt.Errorf("give the token its rights: %w", err)
	}
	const shortest = 10 * time.Minute // Kubernetes issues none shorter; the hub ends it on time.
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(max(ttl, shortest).Seconds()))}}
	if err := s.SubResource("token").Create(ctx, account, request); err != nil {
		return createdToken{}, fmt.Errorf("get the token: %w", err)
	}
	// The API server may cap a token's life.
	if granted := request.Status.ExpirationTimestamp.UTC(); token.Expires.Sub(granted) > time.Minute {
		token.Expires = granted
		account.Annotations = token.Account().Annotations
		if err := s.Update(ctx, account); err != nil {
			return createdToken{}, fmt.Errorf("record the token's expiry: %w", err)
		}
	}
	return createdToken{Token: token, Secret: request.Status.Token}, nil
}

func newTokenListCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the join tokens, without their secrets", Args: cobra.NoArgs}
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		if _, err := s.RESTMapper().RESTMapping(schema.GroupKind{Group: clusterv1.GroupName, Kind: "ManagedCluster"}); err != nil {
			return err
		}
		var accounts corev1.ServiceAccountList
		if err := s.List(ctx, &accounts, client.InNamespace(ocm.TokenNamespace), client.HasLabels{state.Token.Name}); err != nil {
			return fmt.Errorf("list tokens: %w", err)
		}
		list := struct {
			Tokens []join.Token `json:"tokens"`
		}{Tokens: []join.Token{}}
		for i := range accounts.Items {
			list.Tokens = append(list.Tokens, join.TokenOf(&accounts.Items[i]))
		}
		slices.SortStableFunc(list.Tokens, func(a, b join.Token) int { return a.Expires.Compare(b.Expires) })
		return output.print(s.out, list, func() error {
			rows := [][]string{{"ID", "CLUSTER", "AUTO-ACCEPT", "EXPIRES"}}
			for _, token := range list.Tokens {
				expires := "in " + duration.HumanDuration(time.Until(token.Expires))
				if token.Expired(time.Now()) {
					expires = "expired"
				}
				rows = append(rows, []string{token.ID, cmp.Or(token.Cluster, "<any>"), strconv.FormatBool(token.AutoAccept), expires})
			}
			return printTable(s.out, rows)
		})
	})
}

func newTokenRevokeCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{Use: "revoke ID...", Short: "End tokens at once; clusters that have joined stay joined", Args: needs("at least one token", 0)}
	return t.run(cmd, func(ctx context.Context, s *session, ids []string) error {
		return eachOf(ids, func(id string) error {
			existed, err := s.revokeToken(ctx, join.Token{ID: id})
			switch {
			case err != nil:
				return fmt.Errorf("revoke the token: %w", err)
			case existed:
				s.say("Token %s is revoked.", id)
			default:
				// The argument is not repeated, in case it is a token's secret.
				s.say(`No token has that ID: it has expired or was revoked. "espalier token list" shows the IDs.`)
			}
			return nil
		})
	})
}

func (s *session) revokeToken(ctx context.Context, token join.Token) (existed bool, err error) {
	if len(validation.IsDNS1123Label(token.ID)) > 0 {
		return false, errors.New(`that is not a token's ID: "espalier token list" shows them`)
	}
	account := token.Account()
	if err := s.Get(ctx, client.ObjectKeyFromObject(account), account); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	// The binding goes first: the API server honours a deleted account's token for some seconds.
	// For a user who may delete no bindings, the hub does that as soon as the account is gone.
	err = s.Delete(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: token.BindingName()}})
	if client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
		return true, err
	}
	return true, client.IgnoreNotFound(s.Delete(ctx, account))
}

# Prometheus rules for a hub, and for agents that are scraped. "promtool test rules alerts_test.yaml" tests them.
# Only the leading replica has the fleet's figures, so instance and pod are dropped: an alert outlasts a change of leader.
groups:
  - name: espalier-hub
    rules:
      - alert: EspalierHubHasNoLeader
        expr: absent(espalier_hub_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No espalier-hub leads, or none is scraped. Workloads keep running, but nothing changes or is noticed.
          description: Look at the pods and their logs in the namespace open-cluster-management-hub.
      - alert: EspalierHubReconcilesFail
        expr: sum without (instance, pod) (rate(controller_runtime_reconcile_errors_total[5m]) and on (instance) espalier_hub_leader) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The hub's controller {{ $labels.controller }} keeps failing.
          description: The log of espalier-hub has the cause.
      - alert: EspalierWarningsAreLost
        expr: sum without (instance, pod, outcome) (increase(espalier_hub_events_total{type="Warning", outcome="dropped"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The hub has more Warning events than it may send.
          description: Conditions are complete, and "espalier status" shows them.
      - alert: EspalierWebhookCertificateExpires
        expr: espalier_hub_webhook_certificate_expiry_timestamp_seconds - time() < 30 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The certificate of the hub's webhooks was not renewed, and expires within 30 days.
          description: The log of espalier-hub has the cause.

  - name: espalier-fleet
    rules:
      - alert: EspalierClustersAreLost
        expr: max without (instance, pod) (espalier_clusters{state=~"Unknown|Unavailable"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} clusters are {{ $labels.state }}."
          description: '"espalier status" names them.'
      - alert: EspalierFleetIsLost
        expr: |
          sum without (instance, pod, state) (espalier_clusters{state="Unknown"})
            > clamp_min(sum without (instance, pod, state) (espalier_clusters) / 4, 2)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than a quarter of the fleet is silent.
          description: Check that clusters can reach the hub's API server.
      - alert: EspalierHubHasForgottenWorks
        expr: max without (instance, pod) (espalier_clusters_in_doubt) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} clusters keep what the hub has forgotten, as after a restore."
          description: '"espalier why" names the works and the time. Apply again what is missing.'
      - alert: EspalierDeletionIsHeld
        expr: max without (instance, pod) (espalier_deletions_held) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A deletion for the {{ $labels.kind }} {{ $labels.name }} waits for an answer on {{ $value }} clusters.
          description: '"espalier why" says what would go, from which clusters, and because of which change. Undo that change, or run "espalier confirm".'
      - alert: EspalierAddOnIsUnhealthy
        expr: max without (instance, pod) (espalier_addon_clusters{state=~"Degraded|Unavailable"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.addon }} is {{ $labels.state }} on {{ $value }} clusters."
          description: '"espalier status" names them, with the cause.'
      - alert: EspalierAddOnDoesNotSettle
        expr: max without (instance, pod) (espalier_addon_clusters{state=~"Progressing|Removing"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.addon }} has been {{ $labels.state }} on some cluster for an hour."
          description: '"espalier status" says what it waits for. A workload whose pods stay down counts as Progressing.'
      - alert: EspalierRolloutHasStopped
        expr: max without (instance, pod) (espalier_rollouts{state=~"Halted|RolledBack|Stuck"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The rollout of {{ $labels.addon }} is {{ $labels.state }}.
          description: '"kubectl describe clustermanagementaddon {{ $labels.addon }}" says why.'
      - alert: EspalierBundleIsStalled
        expr: max without (instance, pod) (espalier_bundle_stalled) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The bundle {{ $labels.bundle }} needs a person.
          description: '"espalier status" says why.'
      - alert: EspalierDriftIsContested
        expr: max without (instance, pod) (espalier_drift_contested_objects) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Another writer undoes each repair of {{ $value }} delivered objects.
          description: The status of their ManifestWorks names that writer.
      - alert: EspalierCertificatesAreNotRenewed
        expr: max without (instance, pod) (espalier_certificate_renewals_failing) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.of }} certificates cannot be renewed."
          description: The condition ClusterCertificateRotated has the cause.
      # For certificates that last more than 35 days, as Kubernetes' do by default. Shorter ones are renewed later than this.
      - alert: EspalierClusterCertificatesExpire
        expr: max without (instance, pod) (espalier_certificates_expiring{of="cluster", within="7d"}) > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: The certificates of {{ $value }} clusters expire within 7 days, or have expired.
          description: Bring their agents back in time, or they need a new join token.

  - name: espalier-agent
    rules:
      - alert: EspalierAgentIsCutOff
        expr: time() - espalier_agent_last_heartbeat_timestamp_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: The hub has taken no heartbeat from this agent for 10 minutes.
          description: The ConfigMap espalier-agent-status in open-cluster-management-agent has the cause.
      - alert: EspalierAgentCertificateExpires
        expr: espalier_agent_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: This agent's certificate for the hub expires within 7 days.
          description: The ConfigMap espalier-agent-status in open-cluster-management-agent has the cause.
      - alert: EspalierDriftRecurs
        expr: increase(espalier_agent_drift_repairs_total[1h]) > 10
        labels: {severity: warning}
        annotations:
          summary: This agent has repaired delivered objects more than 10 times in an hour.
          description: Its log names each object.

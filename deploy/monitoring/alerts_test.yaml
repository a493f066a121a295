rule_files: [alerts.yaml]
tests:
  - name: a healthy fleet raises nothing
    interval: 1m
    input_series:
      - {series: 'espalier_hub_leader{instance="a"}', values: 1x90}
      - {series: 'espalier_hub_leader{instance="b"}', values: 0x90}
      - {series: 'espalier_clusters{instance="a", state="Available"}', values: 9x90}
      - {series: 'espalier_clusters{instance="a", state="Unknown"}', values: 0x90}
      - {series: 'espalier_rollouts{instance="a", addon="web", state="Completed"}', values: 1x90}
      - {series: 'espalier_deletions_held{instance="a", kind="addon", name="(other)"}', values: 0x90}
      - {series: 'espalier_certificates_expiring{instance="a", of="addon", within="7d"}', values: 3x90}
      - {series: 'espalier_agent_last_heartbeat_timestamp_seconds{instance="c"}', values: 0+60x90}
      - {series: 'controller_runtime_reconcile_errors_total{instance="another-program", controller="x"}', values: 0+60x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 80m, exp_samples: []}

  - name: lost clusters stay reported through a change of leader
    interval: 1m
    input_series:
      - {series: 'espalier_hub_leader{instance="a"}', values: 1x5 stale}
      - {series: 'espalier_hub_leader{instance="b"}', values: 0x5 1x10}
      - {series: 'espalier_clusters{instance="a", state="Unknown"}', values: 3x5 stale}
      - {series: 'espalier_clusters{instance="a", state="Available"}', values: 6x5 stale}
      - {series: 'espalier_clusters{instance="b", state="Unknown"}', values: _x6 3x10}
      - {series: 'espalier_clusters{instance="b", state="Available"}', values: _x6 6x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="EspalierClustersAreLost"}', value: 1}
          - {labels: '{alertname="EspalierFleetIsLost"}', value: 1}

  - name: a deletion is reported until it is answered, through a change of leader, and one that is soon undone is not
    interval: 1m
    input_series:
      - {series: 'espalier_deletions_held{instance="a", kind="bundle", name="fleet/platform"}', values: 3x3 stale}
      - {series: 'espalier_deletions_held{instance="b", kind="bundle", name="fleet/platform"}', values: _x4 3x6 stale}
      - {series: 'espalier_deletions_held{instance="b", kind="addon", name="web"}', values: _x4 2x2 stale}
    alert_rule_test:
      - alertname: EspalierDeletionIsHeld
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, kind: bundle, name: fleet/platform}
            exp_annotations:
              summary: A deletion for the bundle fleet/platform waits for an answer on 3 clusters.
              description: '"espalier why" says what would go, from which clusters, and because of which change. Undo that change, or run "espalier confirm".'
      - {alertname: EspalierDeletionIsHeld, eval_time: 12m, exp_alerts: []}

  - name: each other fault raises its alert
    interval: 1m
    input_series:
      - {series: 'espalier_hub_leader{instance="a"}', values: 0x90}
      - {series: 'controller_runtime_reconcile_errors_total{instance="a", controller="addon"}', values: 0+60x90}
      - {series: 'espalier_hub_events_total{instance="a", type="Warning", outcome="dropped"}', values: 0+1x90}
      - {series: 'espalier_hub_webhook_certificate_expiry_timestamp_seconds{instance="a"}', values: 86400x90}
      - {series: 'espalier_addon_clusters{instance="a", addon="web", state="Degraded"}', values: 1x90}
      - {series: 'espalier_addon_clusters{instance="a", addon="web", state="Progressing"}', values: 1x90}
      - {series: 'espalier_rollouts{instance="a", addon="web", state="Halted"}', values: 1x90}
      - {series: 'espalier_clusters_in_doubt{instance="a"}', values: 1x90}
      - {series: 'espalier_bundle_stalled{instance="a", bundle="fleet/platform"}', values: 1x90}
      - {series: 'espalier_drift_contested_objects{instance="a"}', values: 1x90}
      - {series: 'espalier_certificate_renewals_failing{instance="a", of="addon"}', values: 1x90}
      - {series: 'espalier_certificates_expiring{instance="a", of="cluster", within="7d"}', values: 1x90}
      - {series: 'espalier_agent_last_heartbeat_timestamp_seconds{instance="c"}', values: 0x90}
      - {series: 'espalier_agent_certificate_expiry_timestamp_seconds{instance="c"}', values: 86400x90}
      - {series: 'espalier_agent_drift_repairs_total{instance="c"}', values: 0+1x90}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 80m
        exp_samples: [{labels: '{}', value: 15}]

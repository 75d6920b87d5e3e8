# Prometheus rules: list this file under rule_files. Its times suit `build --every 6h`.
groups:
  - name: firstcheck
    rules:
      - alert: FirstcheckCallsFail
        expr: sum by (instance, code) (increase(firstcheck_call_seconds_count{code=~"INTERNAL|DATA_LOSS"}[5m])) > 0
        labels: {severity: critical}
        annotations: {summary: "A call failed for a fault in the server or its index. Its log has the cause."}
      - alert: FirstcheckCallsUnavailable
        expr: >
          sum by (instance) (rate(firstcheck_call_seconds_count{code="UNAVAILABLE"}[5m]))
          > 0.01 * sum by (instance) (rate(firstcheck_call_seconds_count[5m]))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Over 1% of calls find no index, or need a row that Redis does not give."}
      - alert: FirstcheckIndexNotFollowed
        expr: firstcheck_index_current == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Redis is unreachable, or its published version will not load."}
      - alert: FirstcheckReplicasDisagree
        expr: count by (job) (sum by (job, version) (firstcheck_index_version) > 0) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Scorers of one job serve different versions."}
      - alert: FirstcheckIndexOld
        expr: firstcheck_index_age_seconds > 7 * 86400
        labels: {severity: warning}
        annotations: {summary: "The data has not changed for a week."}
      - alert: FirstcheckCacheTooSmall
        expr: rate(firstcheck_cache_misses_total[5m]) > 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Calls keep waiting for rows. Raise --cache-mb."}
      - alert: FirstcheckUnknownTags
        expr: >
          sum by (instance) (rate(firstcheck_unknown_tags_total[15m]))
          > 0.5 * sum by (instance) (rate(firstcheck_call_seconds_count{method="Recommend"}[15m]) > 0)
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Callers' tags and the data's have drifted apart."}
      - alert: FirstcheckNoGoodBuild
        expr: time() - firstcheck_last_good_build_timestamp_seconds > 12 * 3600
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "No build has succeeded for two periods. The builder's log says why."}
      - alert: FirstcheckRedisLostData
        expr: increase(firstcheck_builds_total{outcome="restored"}[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "Redis lost data, and the builder has put it back."}

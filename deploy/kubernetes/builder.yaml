apiVersion: batch/v1
kind: CronJob
metadata:
  name: firstcheck-builder
spec:
  # A run with unchanged data publishes nothing, and a run after Redis lost its data republishes.
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 3000
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: builder
              image: firstcheck
              args: [build, /deals/deals.csv]
              envFrom:
                - secretRef: {name: firstcheck}
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: deals, mountPath: /deals, readOnly: true}
          volumes:
            - name: deals
              persistentVolumeClaim: {claimName: firstcheck-deals, readOnly: true}
---
# Your export job writes deals.csv here.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firstcheck-deals
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}

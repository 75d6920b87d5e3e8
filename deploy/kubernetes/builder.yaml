# The builder keeps running, so that it builds as soon as it is applied, and can put back what Redis
# loses. A scheduled job would remember nothing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: firstcheck-builder
spec:
  replicas: 1
  strategy: {type: Recreate}  # The volume attaches to one node at a time.
  selector:
    matchLabels: {app: firstcheck-builder}
  template:
    metadata:
      labels: {app: firstcheck-builder}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: builder
          image: firstcheck
          args: [build, /deals/deals.csv, --every, 1h]
          envFrom:
            - configMapRef: {name: firstcheck}
            - secretRef: {name: firstcheck}
          ports:
            - {name: metrics, containerPort: 9090}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: deals, mountPath: /deals, readOnly: true}
            - {name: tmp, mountPath: /tmp} # For the encoder's download.
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: deals
          persistentVolumeClaim: {claimName: firstcheck-deals, readOnly: true}
---
# Your export job writes deals.csv here. Until it has, the builder looks again every minute. Give the
# job a podAffinity to app=firstcheck-builder, or use ReadWriteMany if your storage has it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firstcheck-deals
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}

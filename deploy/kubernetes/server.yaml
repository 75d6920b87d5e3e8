# What the scorer's and the evaluation service's Deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      # A Service named "firstcheck" would otherwise set FIRSTCHECK_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: server
          image: firstcheck
          envFrom:
            - configMapRef: {name: firstcheck}
            - secretRef: {name: firstcheck}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          # Health means "an index is loaded", which a restart would not mend. So only readiness
          # asks it.
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 5
            timeoutSeconds: 3
          startupProbe:
            tcpSocket: {port: 50051}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            tcpSocket: {port: 50051}
          lifecycle:
            # Time for clients to learn that this pod is going, before it drains.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}

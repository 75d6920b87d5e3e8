apiVersion: apps/v1
kind: Deployment
metadata:
  name: firstcheck-scorer
spec:
  selector:
    matchLabels: {app: firstcheck-scorer}
  template:
    metadata:
      labels: {app: firstcheck-scorer}
    spec:
      containers:
        - name: server
          args: [serve, --http-port, "8080"]
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 5Gi}
---
# Headless, so that a client of dns:///firstcheck-scorer:50051 balances its calls over the pods.
apiVersion: v1
kind: Service
metadata:
  name: firstcheck-scorer
spec:
  clusterIP: None
  selector: {app: firstcheck-scorer}
  ports:
    - {name: grpc, port: 50051}
    - {name: http, port: 8080}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: firstcheck-scorer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: firstcheck-scorer}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: firstcheck-scorer
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: firstcheck-scorer}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: firstcheck-evaluation
spec:
  replicas: 1
  selector:
    matchLabels: {app: firstcheck-evaluation}
  template:
    metadata:
      labels: {app: firstcheck-evaluation}
    spec:
      containers:
        - name: server
          args: [serve, --service, evaluation]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: firstcheck-evaluation
spec:
  selector: {app: firstcheck-evaluation}
  ports:
    - {name: grpc, port: 50051}

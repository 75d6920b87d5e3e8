# Copy secrets.env.example to secrets.env and fill it in. Then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [builder.yaml, scorer.yaml, evaluation.yaml]
images:
  - {name: firstcheck, newName: firstcheck, newTag: 0.3.0}
configMapGenerator:
  - name: firstcheck
    literals: [FIRSTCHECK_HOST=0.0.0.0, FIRSTCHECK_PORT=50051, FIRSTCHECK_METRICS_PORT=9090]
secretGenerator:
  - name: firstcheck
    envs: [secrets.env]
patches:
  - path: server.yaml
    target: {kind: Deployment, name: "firstcheck-(scorer|evaluation)"}

# A hall on Kubernetes 1.33 or later. See docs/deployment.md.
# Workers' nodes need Linux 6.3, containerd 2.0 and runc 1.2.
#
#   kubectl create namespace turnhall
#   deploy/make-secrets.sh | kubectl -n turnhall create secret generic turnhall --from-env-file=/dev/stdin
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: turnhall

resources:
  - redis.yaml
  - files.yaml
  - coordinator.yaml
  - referee.yaml
  - web.yaml
  - worker.yaml

labels:
  - pairs: {app.kubernetes.io/name: turnhall}
    includeSelectors: true

# No image is published: build deploy/Dockerfile, push it, and name it here.
images:
  - name: turnhall
    newName: registry.example/turnhall
    newTag: "0.2.0"

configMapGenerator:
  - name: turnhall
    literals:
      - TURNHALL_LOG_FORMAT=json
      - TURNHALL_FILES=/files
      - TURNHALL_SERVER=coordinator:50051
      - TURNHALL_REFEREE=referee:50052
      - TURNHALL_METRICS=0.0.0.0:9100
      # - TURNHALL_HALL_NAME=School 57
      # Behind an ingress, add its pods' network: FORWARDED_ALLOW_IPS=10.244.0.0/16
      # See docs/accounts.md. An OpenID Connect client's secret goes in the secret, not here.
      - TURNHALL_SIGN_UP=closed
      # - TURNHALL_SITE_URL=https://hall.example
      # - TURNHALL_OIDC_ISSUER=https://id.example
      # - TURNHALL_OIDC_CLIENT_ID=turnhall

patches:
  - path: role.yaml
    target: {kind: Deployment}
  - path: probes.yaml
    target: {kind: Deployment, name: coordinator|referee|worker}

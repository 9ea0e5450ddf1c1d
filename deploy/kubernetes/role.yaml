# What the four roles have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: turnhall
          envFrom:
            - configMapRef: {name: turnhall}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}

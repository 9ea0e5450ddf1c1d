# For every role but web, which has probes of its own.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: turnhall
          readinessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 8
          # Slow, since an outage of Redis fails every role's check, and no restart mends that.
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 8
            periodSeconds: 30
            failureThreshold: 10

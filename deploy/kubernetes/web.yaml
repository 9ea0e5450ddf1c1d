apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {role: web}
  template:
    metadata:
      labels: {role: web}
    spec:
      containers:
        - name: turnhall
          image: turnhall
          args: [web]
          env:
            - name: TURNHALL_HTTP
              value: 0.0.0.0:8080
            - name: TURNHALL_WEB_TOKEN
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WEB_TOKEN}
          ports:
            - {name: http, containerPort: 8080}
          # Not /healthz, which fails with the hall: the site must stay up to show its failure page.
          readinessProbe:
            tcpSocket: {port: http}
          livenessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {role: web}
  ports:
    - {name: http, port: 8080}

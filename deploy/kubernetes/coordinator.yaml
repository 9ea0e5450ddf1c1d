apiVersion: apps/v1
kind: Deployment
metadata:
  name: coordinator
spec:
  replicas: 2
  selector:
    matchLabels: {role: coordinator}
  template:
    metadata:
      labels: {role: coordinator}
    spec:
      containers:
        - name: turnhall
          image: turnhall
          args: [coordinator]
          env:
            - name: TURNHALL_GRPC
              value: 0.0.0.0:50051
            - name: TURNHALL_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_REDIS_PASSWORD}
            - name: TURNHALL_REDIS_URL
              value: redis://:$(TURNHALL_REDIS_PASSWORD)@redis:6379
            - name: TURNHALL_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_ADMIN_TOKEN}
            - name: TURNHALL_WORKER_TOKEN
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WORKER_TOKEN}
            - name: TURNHALL_WEB_TOKEN
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WEB_TOKEN}
            - name: TURNHALL_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_OIDC_CLIENT_SECRET, optional: true}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 9100}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          volumeMounts:
            - {name: files, mountPath: /files}
      volumes:
        - name: files
          persistentVolumeClaim: {claimName: files}
---
apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector: {role: coordinator}
  ports:
    - {name: grpc, port: 50051}

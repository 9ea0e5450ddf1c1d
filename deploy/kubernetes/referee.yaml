apiVersion: apps/v1
kind: Deployment
metadata:
  name: referee
spec:
  replicas: 2
  selector:
    matchLabels: {role: referee}
  template:
    metadata:
      labels: {role: referee}
    spec:
      containers:
        - name: turnhall
          image: turnhall
          args: [referee]
          env:
            - name: TURNHALL_GRPC
              value: 0.0.0.0:50052
            - name: TURNHALL_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_REDIS_PASSWORD}
            - name: TURNHALL_REDIS_URL
              value: redis://:$(TURNHALL_REDIS_PASSWORD)@redis:6379
          ports:
            - {name: grpc, containerPort: 50052}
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
  name: referee
spec:
  selector: {role: referee}
  ports:
    - {name: grpc, port: 50052}

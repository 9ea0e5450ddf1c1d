apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {role: redis}
  template:
    metadata:
      labels: {role: redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4-alpine
          command: [redis-server]
          args:
            - --requirepass
            - $(REDISCLI_AUTH)
            # Workers run strangers' code, so their user can only take tasks.
            - --user
            - worker
            - "on"
            - ">$(TURNHALL_WORKER_REDIS_PASSWORD)"
            - ~turnhall
            - resetchannels
            - -@all
            - +ping
            - +brpop
            - --dir
            - /data
            - --appendonly
            - "yes"
            - --save
            - ""
            - --maxmemory
            - 1gb
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_REDIS_PASSWORD}
            - name: TURNHALL_WORKER_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WORKER_REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          # Twice its maxmemory, for the fork that rewrites its append-only file.
          resources:
            requests: {cpu: 250m, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {role: redis}
  ports:
    - {name: redis, port: 6379}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 4
  selector:
    matchLabels: {role: worker}
  template:
    metadata:
      labels: {role: worker}
    spec:
      # Kubernetes unmasks /proc only in a pod with a user namespace of its own.
      # That needs Linux 6.3, containerd 2.0 and runc 1.2 on the node.
      hostUsers: false
      # Longer than TURNHALL_DRAIN_SECONDS.
      terminationGracePeriodSeconds: 30
      containers:
        - name: turnhall
          image: turnhall
          args: [worker]
          env:
            - name: TURNHALL_WORKERS
              value: "1"
            - name: TURNHALL_NO_PIN
              value: "1"
            - name: TURNHALL_WORKER_REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WORKER_REDIS_PASSWORD}
            - name: TURNHALL_REDIS_URL
              value: redis://worker:$(TURNHALL_WORKER_REDIS_PASSWORD)@redis:6379
            - name: TURNHALL_WORKER_TOKEN
              valueFrom:
                secretKeyRef: {name: turnhall, key: TURNHALL_WORKER_TOKEN}
          ports:
            - {name: health, containerPort: 9100}
          # A whole core for each game. A CPU limit would stall bots while their clocks run.
          resources:
            requests: {cpu: "1", memory: 2304Mi}
          # For the bots' sandbox; see the Dockerfile.
          securityContext:
            procMount: Unmasked
            seccompProfile: {type: Unconfined}
            # On Ubuntu 24.04 and later, load deploy/apparmor/turnhall on each node, and make this
            # {type: Localhost, localhostProfile: turnhall}
            appArmorProfile: {type: Unconfined}

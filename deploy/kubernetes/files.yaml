# Shared by coordinators and referees. With TURNHALL_FILES=s3://BUCKET/PATH it is not needed.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: files
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}

apiVersion: database.example.com/v1
kind: Database
metadata:
  name: shop
spec:
  members: 3
  storageGi: 1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: database.example.com/v1
kind: Backup
metadata:
  name: first
spec:
  database: shop
  claimName: backups
---
apiVersion: database.example.com/v1
kind: ScheduledBackup
metadata:
  name: nightly
spec:
  schedule: '0 3 * * *'
  backup:
    database: shop
    claimName: backups

{{- if .Values.budget.enabled }}
apiVersion: {{ ternary "policy/v1" "policy/v1beta1" .Values.fixed }}
kind: PodDisruptionBudget
metadata:
  name: buoy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: buoy}
{{- end }}
{{- if .Values.monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: buoy
  labels: {{ toJson .Values.monitor.labels }}
{{- end }}
{{- if .Values.storage.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: buoy
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.storage.size | quote }}
{{- end }}

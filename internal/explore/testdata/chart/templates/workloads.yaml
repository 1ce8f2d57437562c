apiVersion: apps/v1
kind: Deployment
metadata:
  name: buoy
spec:
  selector:
    matchLabels: {app: buoy}
  template:
    metadata:
      labels:
        app: buoy
        {{- range $key, $value := .Values.podLabels }}
        {{ $key }}: {{ ternary (quote $value) $value $.Values.fixed }}
        {{- end }}
      {{- if .Values.fixed }}
      annotations: {{ toJson .Values.podAnnotations }}
      {{- else }}
      annotations: {{ toJson .Values.agent.podAnnotations }}
      {{- end }}
    spec:
      containers:
        - name: main
          image: seatrial.local/probe:1
          {{- if .Values.auth.enabled }}
          args: [{{ required "auth needs a user" .Values.auth.user }}]
          {{- end }}
          {{- with .Values.env }}
          env: {{ toJson . }}
          {{- end }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: buoy-agent
spec:
  selector:
    matchLabels: {app: buoy-agent}
  template:
    metadata:
      labels: {app: buoy-agent}
      annotations: {{ toJson .Values.agent.podAnnotations }}
    spec:
      containers:
        - name: main
          image: seatrial.local/probe:1

fixed: false

# Defects.
podAnnotations: {}
podLabels: {}
agent:
  podAnnotations: {}
budget:
  enabled: false

# Lookalikes.
env: {}
monitor:
  enabled: false
  labels: {}
auth:
  enabled: false
  user: ""
storage:
  enabled: false
  size: ""

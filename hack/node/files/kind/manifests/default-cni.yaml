# kind insists on creating something. The network itself comes from /usr/local/bin/pod-network.
apiVersion: v1
kind: ConfigMap
metadata: {name: cni, namespace: kube-system}

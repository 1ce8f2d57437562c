#!/bin/bash
# compile.sh FOLDER RELEASE: builds the Kubernetes programs from their Go module into FOLDER/bin, for a release that
# conda-forge lacks.
set -euo pipefail
folder=$1 release=$2
mkdir -p "$folder/module" && cd "$folder/module"
export CGO_ENABLED=0 GOFLAGS='-trimpath -mod=mod'

# The module finds its staging modules in its own tree. Each is published as v0 of the same minor and patch.
upstream=$(cd / && go mod download -json "k8s.io/kubernetes@v$release" | jq -er '.GoMod // error(.Error)')
go mod init kubernetes 2>/dev/null
go mod edit -require "k8s.io/kubernetes@v$release"
while read -r module; do
  go mod edit -replace "$module=$module@v0.${release#1.}"
done < <(awk '$3 ~ /^\.\/staging/ {print $1}' "$upstream")

stamp='-s -w'
for package in k8s.io/{component-base,client-go/pkg}/version; do
  stamp+=" -X $package.gitVersion=v$release -X $package.gitMajor=1 -X $package.gitMinor=$(cut -d. -f2 <<<"$release")"
done
# The linker drops the debug data, so the compiler need not make it.
GOGC=400 go build -gcflags=all=-dwarf=false -ldflags "$stamp" -o ../bin/ \
  k8s.io/kubernetes/cmd/{kube-{apiserver,controller-manager,scheduler,proxy},kubelet,kubeadm,kubectl}
cd .. && rm -r module

#!/bin/bash
# chart-testing.sh NODE_IMAGE ARCHIVE: does in the current folder what a project does without Seatrial.
# It writes the file "judged" after the last verdict, and then deletes its cluster.
set -euo pipefail
name=bench-$$
export KUBECONFIG=$PWD/kubeconfig
trap 'kind delete cluster --name "$name"' EXIT

kind create cluster --name "$name" --image "$1"
kind load image-archive --name "$name" "$2"
ct install --all --chart-dirs charts
touch judged

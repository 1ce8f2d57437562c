// Provisioner stands in for the volume provisioner of the official node images, in all that a cell can see:
// it makes and removes each volume's folder with a helper pod, takes seconds to do so, and refuses to share a volume.
// The original is https://github.com/rancher/local-path-provisioner/blob/master/provisioner.go.
//
//	provisioner -image IMAGE [-priority CLASS]   serves the claims
//	provisioner create|delete FOLDER             is the helper pod's program
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func main() {
	var p provisioner
	flag.StringVar(&p.image, "image", "", "the helper pods' image")
	flag.StringVar(&p.priority, "priority", "", "the helper pods' priority class")
	flag.Parse()
	var err error
	switch folder := flag.Arg(1); action(flag.Arg(0)) {
	case create:
		syscall.Umask(0)
		err = os.MkdirAll(folder, 0o777)
	case remove:
		err = os.RemoveAll(folder)
	default:
		err = p.run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (p *provisioner) run() error {
	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	if p.client, err = core.NewForConfig(config); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	p.serve(ctx)
	return nil
}

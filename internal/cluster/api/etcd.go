package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"github.com/seatrial/seatrial/internal/cluster/internal/retry"
)

// This file picks the ports and starts etcd. envtest would keep a lock file open for each port until the process ends.
// See https://github.com/kubernetes-sigs/controller-runtime/blob/v0.25.3/pkg/internal/flock/flock_unix.go

const loopback = "127.0.0.1"

// reserved has the ports of this process's servers, which may not be listening on them yet.
var reserved sync.Map

// freePort reserves a port, until stop.
func (p *controlPlane) freePort(ctx context.Context) (string, error) {
	for {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
		if err != nil {
			return "", err
		}
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		if err := listener.Close(); err != nil {
			return "", err
		}
		if _, taken := reserved.LoadOrStore(port, true); !taken {
			p.ports = append(p.ports, port)
			return port, nil
		}
	}
}

// startEtcd returns once etcd is healthy at the first of the two URLs.
func (p *controlPlane) startEtcd(ctx context.Context, clients, peers string) error {
	cmd := exec.Command(p.etcd.script, "--data-dir", p.data, //nolint:noctx // its wrapper ends it
		"--listen-client-urls", clients, "--advertise-client-urls", clients, "--listen-peer-urls", peers)
	// As a flag, this would stop a release that does not know it.
	cmd.Env = append(os.Environ(), "ETCD_UNSAFE_NO_FSYNC=true")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, exited := context.WithCancelCause(ctx)
	defer exited(nil)
	p.etcdRuns.Go(func() { exited(errors.Join(errors.New("etcd has exited"), cmd.Wait())) })
	err := retry.Until(ctx, func(ctx context.Context) error { return get(ctx, clients+"/health") })
	return cmp.Or(context.Cause(ctx), err)
}

func get(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}

package e2e

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"
	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/seatrial/seatrial/internal/run"
	"github.com/seatrial/seatrial/internal/spec"
)

// A failedAssertion is the panic that ends a check.
type failedAssertion struct{ error }

// check calls the user's check, and returns its failure as an error.
func (o Options) check(ctx context.Context, cell spec.Cell, cluster run.Access) (err error) {
	config, err := configFor(cluster)
	if err != nil {
		return err
	}
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failedAssertion:
			err = p.error
		case types.GinkgoError:
			err = fmt.Errorf("%s: the check used Gomega's globals or Ginkgo, so its failure went to the spec "+
				"that was waiting; assert through g instead", p.CodeLocation)
		default:
			err = fmt.Errorf("the check panicked: %v\n%s", p, debug.Stack())
		}
	}()
	o.Check(withInstaller(ctx, cell), gomega.NewGomega(failCheck), cellOf(cell), config)
	return nil
}

func cellOf(c spec.Cell) Cell { return Cell{c.Addon, c.Kubernetes.String(), c.Scenario.Name} }

func configFor(cluster run.Access) (*envconf.Config, error) {
	client, err := klient.New(cluster.Config)
	if err != nil {
		return nil, fmt.Errorf("making the check's client: %w", err)
	}
	return envconf.NewWithKubeConfig(cluster.Kubeconfig).WithClient(client).WithNamespace(cluster.Namespace), nil
}

func failCheck(message string, callerSkip ...int) {
	skip := 1
	if len(callerSkip) > 0 {
		skip += callerSkip[0]
	}
	if _, file, line, ok := runtime.Caller(skip); ok {
		message = fmt.Sprintf("%s:%d: %s", file, line, message)
	}
	panic(failedAssertion{errors.New(message)})
}

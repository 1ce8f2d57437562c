package install

import (
	"io"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	"k8s.io/cli-runtime/pkg/resource"
)

// A helmClient rescues the calls that Helm makes from goroutines of its own, where operate cannot.
type helmClient struct {
	*kube.Client
	// noPods takes every workload and hook for done.
	noPods bool
}

func (c helmClient) Build(reader io.Reader, validate bool) (_ kube.ResourceList, err error) {
	defer rescue(&err)
	return c.Client.Build(reader, validate)
}

func (c helmClient) Create(resources kube.ResourceList) (result *kube.Result, err error) {
	result = &kube.Result{}
	defer rescue(&err)
	return c.Client.Create(resources)
}

func (c helmClient) Update(original, target kube.ResourceList, force bool) (result *kube.Result, err error) {
	result = &kube.Result{} // Helm reads it after an error too
	defer rescue(&err)
	return c.Client.Update(original, target, force)
}

func (c helmClient) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return c.await(c.Client.Wait, resources, timeout)
}

func (c helmClient) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return c.await(c.Client.WaitWithJobs, resources, timeout)
}

func (c helmClient) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return c.await(c.Client.WatchUntilReady, resources, timeout)
}

func (c helmClient) await(wait func(kube.ResourceList, time.Duration) error, resources kube.ResourceList, timeout time.Duration) (err error) {
	if c.noPods {
		// Helm waits for the CRDs of crds/ in the same way, and they need no pod.
		resources = resources.Filter(func(r *resource.Info) bool { return r.Mapping.GroupVersionKind.Kind == "CustomResourceDefinition" })
		if len(resources) == 0 {
			return nil
		}
	}
	defer rescue(&err)
	return wait(resources, timeout)
}

package probe

import (
	"context"
	"slices"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/rescue"
	"github.com/seatrial/seatrial/internal/spec"
	"github.com/seatrial/seatrial/internal/trial"
)

const (
	trafficInterval = 200 * time.Millisecond
	// trafficTimeout ends a request whose webhook hangs. The refusal at the webhook's own timeout would name it, so this is longer.
	trafficTimeout = 35 * time.Second
)

// traffic stands for the cluster's users during an upgrade. It repeats some dry runs, and notes those that a webhook fails.
type traffic struct {
	trial *trial.Trial
	// hooks are the add-on's webhooks from before the upgrade.
	hooks []evidence.Webhook
	stop  context.CancelFunc
	group sync.WaitGroup

	mu      sync.Mutex
	outages []evidence.Outage
	err     error
}

// WatchUpgrade begins to send requests through the add-on's webhooks. They go on until StopWatching.
func (p *Prober) WatchUpgrade(ctx context.Context) error {
	e := p.trial.Evidence(ctx)
	if !e.Can(spec.RunsPods) {
		return nil
	}
	runs := newCheck(p, spec.Expect{}, e).trafficFor(ctx, e)
	if err := ctx.Err(); err != nil || len(runs) == 0 {
		return err
	}
	// The step's context ends with the installer, and the rollout goes on after that.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	t := &traffic{trial: p.trial, hooks: e.Webhooks, stop: stop}
	for _, run := range runs {
		t.group.Go(func() {
			if err := rescue.Do(func() error { t.repeat(ctx, run); return nil }); err != nil {
				t.locked(func() { t.err = err })
			}
		})
	}
	p.traffic = t
	return nil
}

// StopWatching ends what WatchUpgrade began, and forgets it.
func (p *Prober) StopWatching() {
	if p.traffic != nil {
		p.traffic.stop()
		p.traffic.group.Wait()
		p.traffic = nil
	}
}

// trafficFor picks for each webhook that fails closed a request that anybody might send, or else one that is made to match it.
func (c *Check) trafficFor(ctx context.Context, e *evidence.Evidence) (runs []*dryRun) {
	hooks := lists.Filter(e.Webhooks, func(w evidence.Webhook) bool { return w.Admission() && !w.FailsOpen() })
	if len(hooks) == 0 {
		return nil
	}
	var everyday []*dryRun
	for _, namespace := range []string{cluster.UnrelatedNamespace, metav1.NamespaceSystem} {
		for _, w := range c.creations(e, namespace, true, slices.Concat(podKinds, otherKinds, []string{"Namespace"})...) {
			w.object.SetName(w.object.GetName() + evidence.DryRunSuffix)
			everyday = append(everyday, &dryRun{Request: c.describe(ctx, w.object, admissionv1.Create, evidence.ForEveryday), object: w.object})
		}
	}
	// Webhooks that share a server go down together, so a few requests speak for dozens of them.
	const mostPerService = 2
	count := map[evidence.Ref]int{}
	add := func(w evidence.Webhook, run *dryRun) {
		if count[w.Service] < mostPerService && !slices.ContainsFunc(runs, func(r *dryRun) bool { return r.key() == run.key() }) {
			count[w.Service]++
			runs = append(runs, run)
		}
	}
	for _, w := range hooks {
		if i := slices.IndexFunc(everyday, func(run *dryRun) bool { return w.Sees(run.Request) }); i >= 0 {
			add(w, everyday[i])
		}
	}
	for _, w := range hooks {
		covered := !w.Conditional && slices.ContainsFunc(runs, func(run *dryRun) bool { return w.Sees(run.Request) })
		if covered || count[w.Service] >= mostPerService {
			continue
		}
		if own := c.dryRuns(ctx, e, w); len(own) > 0 {
			own[0].Purpose = evidence.ForWebhook
			own[0].object.SetResourceVersion("") // or an update would conflict before it came to the webhook
			add(w, own[0])
		}
	}
	return runs
}

func (t *traffic) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// repeat sends one request again and again.
func (t *traffic) repeat(ctx context.Context, run *dryRun) {
	open := -1
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		limited, cancel := context.WithTimeout(ctx, trafficTimeout)
		defer cancel()
		sent, refusal := time.Now(), message(t.trial.Objects.DryRun(limited, run.object, run.Operation))
		if ctx.Err() == nil {
			open = t.note(ctx, run, open, sent, refusal)
		}
	}, trafficInterval)
}

// note records an answer. open is the index of the request's outage that is going on, or -1, and so is the result.
func (t *traffic) note(ctx context.Context, run *dryRun, open int, sent time.Time, refusal string) int {
	answer := evidence.Answer{DryRuns: []evidence.DryRun{{Empty: run.empty, CallError: refusal}}}
	var e *evidence.Evidence
	var hooks []evidence.Webhook
	if evidence.CallFailed(answer.Failure()) {
		e = t.trial.Evidence(ctx)
		hooks = slices.Concat(e.Webhooks, t.hooks)
	}
	i := slices.IndexFunc(hooks, func(w evidence.Webhook) bool { return w.FailedIn(refusal) })
	t.mu.Lock()
	defer t.mu.Unlock()
	if i < 0 {
		if open >= 0 {
			t.outages[open].Over = true
		}
		return -1
	}
	if open < 0 {
		request := run.Request
		request.Error = refusal
		request.Since = sent
		open = len(t.outages)
		t.outages = append(t.outages, evidence.Outage{Request: request, Webhook: hooks[i]})
	}
	outage := &t.outages[open]
	outage.Last = time.Now()
	outage.Count++
	if hooks[i].Service.Name != "" && len(e.ReadyBehind(hooks[i].Service)) == 0 {
		outage.Unserved++
	}
	return open
}

// collectOutages puts what the traffic has met so far into the evidence.
func (c *Check) collectOutages(_ context.Context, e *evidence.Evidence) (err error) {
	t := c.prober.traffic
	if t == nil {
		return nil
	}
	t.locked(func() {
		c.facts.Outages = slices.Clone(t.outages)
		err = t.err
	})
	c.facts.Rolling = slices.ContainsFunc(t.hooks, func(w evidence.Webhook) bool {
		service, _ := e.Service(w.Service)
		return slices.ContainsFunc(e.Pods, func(p evidence.Pod) bool {
			return !p.Live() && !p.Gone && service.Selects(p.Namespace, p.Labels)
		})
	})
	return err
}

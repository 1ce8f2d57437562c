package probe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// handshakeGrace is how long a step waits for a failing handshake to heal before it sends dry runs all the same.
const handshakeGrace = 10 * time.Second

// callWebhooks tries the webhooks whose pods are ready. It tries them all while any fails, because one hides those after it.
func (c *Check) callWebhooks(ctx context.Context, e *evidence.Evidence) error {
	hooks := lists.Filter(e.Webhooks, func(w evidence.Webhook) bool { return e.Callable(w.Service) })
	if !slices.ContainsFunc(hooks, func(w evidence.Webhook) bool { return c.unanswered(w.Key()) }) || !c.due("webhooks") {
		return nil
	}
	// Handshakes come before anything slower, because only a prompt one shows a pod that is ready too early.
	known := handshakes{}
	answers := make([]evidence.Answer, len(hooks))
	for i, w := range hooks {
		answer, err := c.reach(ctx, e, w, known)
		if err != nil {
			return err
		}
		answers[i] = answer
	}
	failing := slices.DeleteFunc(slices.Clone(answers), evidence.Answer.OK)
	if len(failing) > 0 && time.Since(c.facts.Start) <= handshakeGrace {
		answers = failing
	} else if err := c.exercise(ctx, e, hooks, answers); err != nil {
		return err
	}
	for _, answer := range answers {
		c.setAnswer(answer)
	}
	c.tried["webhooks"] = time.Now()
	return nil
}

// exercise sends each webhook dry runs that match it, and records what the API server says of its calls meanwhile.
func (c *Check) exercise(ctx context.Context, e *evidence.Evidence, hooks []evidence.Webhook, answers []evidence.Answer) error {
	keys := make([][]string, len(hooks))
	distinct := map[string]*dryRun{}
	for i, w := range hooks {
		for _, run := range c.dryRuns(ctx, e, w) {
			keys[i] = append(keys[i], run.key())
			distinct[run.key()] = run
		}
	}
	if len(distinct) == 0 {
		return nil
	}
	start := time.Now()
	calls, err := c.countCalls(ctx, slices.Collect(maps.Values(distinct)))
	if err != nil {
		return err
	}
	var failedOpen map[string]string
	if e.Can(spec.NodeAccess) && slices.ContainsFunc(hooks, evidence.Webhook.FailsOpen) {
		if failedOpen, err = c.trial.Cluster.FailedOpen(ctx, start); err != nil {
			return err
		}
	}
	for i, w := range hooks {
		answers[i].Calls = int(calls[cluster.Webhook{Name: w.Name, Mutating: w.Config.Kind == "MutatingWebhookConfiguration"}])
		for _, key := range keys[i] {
			run := distinct[key]
			sent := evidence.DryRun{Operation: run.Operation, Object: run.Object, Empty: run.empty, Refusal: run.Error}
			if sent.CallError = failedOpen[w.Name]; w.FailedIn(run.Error) {
				sent.CallError = run.Error
			}
			answers[i].DryRuns = append(answers[i].DryRuns, sent)
		}
	}
	return nil
}

// countCalls sends dry runs, and returns by how much the API server's count of calls to each webhook has risen.
func (c *Check) countCalls(ctx context.Context, runs []*dryRun) (map[cluster.Webhook]float64, error) {
	before, err := c.trial.Cluster.WebhookCalls(ctx)
	if err != nil {
		return nil, err
	}
	if err := inParallel(len(runs), func(i int) error {
		runs[i].Error = message(c.trial.Objects.DryRun(ctx, runs[i].object, runs[i].Operation))
		return nil
	}); err != nil {
		return nil, err
	}
	calls, err := c.trial.Cluster.WebhookCalls(ctx)
	for hook := range calls {
		calls[hook] -= before[hook]
	}
	return calls, err
}

// unanswered reports whether a webhook or an APIService has to be tried, or tried again.
func (c *Check) unanswered(key string) bool {
	last, tried := c.facts.Answer(key)
	return !tried || !last.OK() || !c.facts.Hold.IsZero()
}

func (c *Check) setAnswer(answer evidence.Answer) {
	last, _ := c.facts.Answer(answer.Key)
	answer.Early = cmp.Or(last.Early, answer.Early)
	c.facts.Answers = append(slices.DeleteFunc(c.facts.Answers, func(a evidence.Answer) bool { return a.Key == answer.Key }), answer)
}

// callAPIServices asks each aggregated API for its discovery document. Unlike its Available condition, that checks its certificate.
func (c *Check) callAPIServices(ctx context.Context, e *evidence.Evidence) error {
	for _, s := range e.APIServices {
		if key := s.String(); e.Callable(s.Service) && c.unanswered(key) && c.due(key) {
			request := c.trial.Cluster.Client.Discovery().RESTClient().Get().AbsPath("/apis", s.APIVersion)
			c.setAnswer(evidence.Answer{Key: key, Error: message(request.Timeout(15 * time.Second).MaxRetries(0).Do(ctx).Error())})
		}
	}
	return nil
}

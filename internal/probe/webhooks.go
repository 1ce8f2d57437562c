package probe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/cluster"
	"github.com/seatrial/seatrial/internal/evidence"
)

// A server may drop the connection over an object that is empty, which says nothing of its health.
var choked = regexp.MustCompile(`EOF|stream error|connection reset|error on the server|invalid (?:webhook )?response`)

// callWebhooks tries the webhooks whose pods are ready. It tries them all while any fails, because one hides those after it.
func (c *Check) callWebhooks(ctx context.Context, e *evidence.Evidence) error {
	hooks := slices.DeleteFunc(slices.Clone(e.Webhooks), func(w evidence.Webhook) bool { return !e.Callable(w.Service) })
	settled := c.facts.Hold.IsZero() && !slices.ContainsFunc(hooks, func(w evidence.Webhook) bool {
		answer, tried := c.answer(w.Key())
		return !tried || !answer.OK()
	})
	if len(hooks) == 0 || settled || !c.due("webhooks") {
		return nil
	}
	// The first contact comes before anything slower, as it is the one that shows a pod that is ready too early.
	shakes := handshakes{}
	answers := make([]evidence.Answer, len(hooks))
	for i, w := range hooks {
		answer, err := c.reach(ctx, e, w, shakes)
		if err != nil {
			return err
		}
		answers[i] = answer
	}
	if !slices.ContainsFunc(answers, func(a evidence.Answer) bool { return !a.OK() }) || time.Since(c.facts.Start) > 10*time.Second {
		if err := c.exercise(ctx, e, hooks, answers); err != nil {
			return err
		}
	} else {
		answers = slices.DeleteFunc(answers, evidence.Answer.OK)
	}
	for _, answer := range answers {
		c.setAnswer(answer)
	}
	c.tried["webhooks"] = time.Now()
	return nil
}

// exercise sends each webhook dry runs that match it, and reads from the API server whether it was called and replied.
func (c *Check) exercise(ctx context.Context, e *evidence.Evidence, hooks []evidence.Webhook, answers []evidence.Answer) error {
	trials := make([][]*dryRun, len(hooks))
	distinct := map[string]*dryRun{}
	for i, w := range hooks {
		for _, run := range c.dryRuns(ctx, e, w) {
			if distinct[run.key()] == nil {
				distinct[run.key()] = run
			}
			trials[i] = append(trials[i], distinct[run.key()])
		}
	}
	if len(distinct) == 0 {
		return nil
	}
	start := time.Now()
	before, err := c.trial.Cluster.WebhookCalls(ctx)
	if err != nil {
		return err
	}
	runs := slices.Collect(maps.Values(distinct))
	if err := inParallel(len(runs), func(i int) error {
		runs[i].Error = message(c.trial.Objects.DryRun(ctx, runs[i].object, runs[i].Operation))
		return nil
	}); err != nil {
		return err
	}
	after, err := c.trial.Cluster.WebhookCalls(ctx)
	if err != nil {
		return err
	}
	var failedOpen map[string]string
	if c.trial.Cluster.Can(evidence.NodeAccess) && slices.ContainsFunc(hooks, func(w evidence.Webhook) bool { return w.FailurePolicy == "Ignore" }) {
		if failedOpen, err = c.trial.Cluster.FailedOpen(ctx, start); err != nil {
			return err
		}
	}
	for i, w := range hooks {
		called := cluster.Webhook{Name: w.Name, Mutating: strings.HasPrefix(w.Config.Kind, "Mutating")}
		for _, run := range trials[i] {
			failure := failedOpen[w.Name]
			if strings.Contains(run.Error, "failed calling") && strings.Contains(run.Error, `"`+w.Name+`"`) {
				failure = run.Error
			}
			switch {
			case failure != "" && run.empty && choked.MatchString(failure):
			case failure != "":
				answers[i].Error = failure
			case !c.trial.Cluster.Can(evidence.NodeAccess) && w.FailurePolicy == "Ignore": // only the API server's log would show a failure
			case after[called] > before[called] && !strings.Contains(run.Error, "does not support dry run") && answers[i].Request == "":
				answers[i].Request = fmt.Sprintf("%s %s", run.Operation, run.Object)
			}
		}
	}
	return nil
}

func (c *Check) answer(key string) (evidence.Answer, bool) {
	if i := slices.IndexFunc(c.facts.Answers, func(a evidence.Answer) bool { return a.Key == key }); i >= 0 {
		return c.facts.Answers[i], true
	}
	return evidence.Answer{}, false
}

func (c *Check) setAnswer(answer evidence.Answer) {
	last, _ := c.answer(answer.Key)
	answer.Early = cmp.Or(last.Early, answer.Early)
	c.facts.Answers = append(slices.DeleteFunc(c.facts.Answers, func(a evidence.Answer) bool { return a.Key == answer.Key }), answer)
}

// callAPIServices asks each aggregated API for its discovery document. Unlike its Available condition, that checks its certificate.
func (c *Check) callAPIServices(ctx context.Context, e *evidence.Evidence) error {
	for _, s := range e.APIServices {
		key := s.String()
		if last, tried := c.answer(key); !e.Callable(s.Service) || tried && last.OK() && c.facts.Hold.IsZero() || !c.due(key) {
			continue
		}
		answer := evidence.Answer{Key: key, Request: "GET /apis/" + s.APIVersion}
		if err := c.trial.Cluster.Client.Discovery().RESTClient().Get().AbsPath("/apis", s.APIVersion).Timeout(15 * time.Second).MaxRetries(0).Do(ctx).Error(); err != nil {
			answer.Error = err.Error()
		}
		c.setAnswer(answer)
	}
	return nil
}

package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

func TestWhatAWebhooksAnswerShows(t *testing.T) {
	answering := func(a evidence.Answer, more ...change) []change {
		return append(more, checking(spec.CheckWebhooks), func(e *evidence.Evidence) {
			a.Key = e.Webhooks[0].Key()
			e.Check.Answers = []evidence.Answer{a}
		})
	}
	called := func(run evidence.DryRun) evidence.Answer {
		return evidence.Answer{Calls: 1, DryRuns: []evidence.DryRun{run}}
	}
	failsOpen := func(e *evidence.Evidence) { e.Webhooks[0].FailurePolicy = "Ignore" }
	noLog := func(e *evidence.Evidence) { e.Capabilities = spec.Capabilities{spec.RunsPods} }
	noService := func(e *evidence.Evidence) { e.Services = nil }
	reinstalled := with(then(evidence.Uninstall), then(evidence.Install))
	const name, unreachable = "guard.example.com", "webhook-unreachable"
	play(t, map[string]scene{
		"a reply":                      {changes: answering(called(evidence.DryRun{})), avoids: name},
		"a denial is a reply":          {changes: answering(called(evidence.DryRun{Refusal: guardDenies})), avoids: name},
		"never called":                 {changes: answering(evidence.Answer{DryRuns: []evidence.DryRun{{}}}), says: name},
		"it takes no dry run":          {changes: answering(called(evidence.DryRun{Refusal: "does not support dry run"})), says: name},
		"it may have failed open":      {changes: answering(called(evidence.DryRun{}), failsOpen, noLog), says: name},
		"it failed open":               {changes: answering(called(evidence.DryRun{CallError: "timeout"}), failsOpen), want: unreachable, says: "fails open"},
		"a broken reply":               {changes: answering(called(evidence.DryRun{CallError: "EOF"})), want: unreachable},
		"one to an empty object":       {changes: answering(called(evidence.DryRun{Empty: true, CallError: "EOF"})), says: name},
		"no reply to an empty object":  {changes: answering(called(evidence.DryRun{Empty: true, CallError: "timeout"})), want: unreachable},
		"an untrusted certificate":     {changes: answering(called(evidence.DryRun{CallError: "x509: unknown"})), want: "webhook-certificate"},
		"one from the earlier install": {changes: answering(evidence.Answer{Certificate: "x509: unknown"}, reinstalled...), want: "stale-config"},
		"no Service":                   {changes: answering(evidence.Answer{Error: "not found"}, noService), want: unreachable, says: "does not exist"},
		"a pod that was ready early":   {changes: answering(evidence.Answer{Early: "refused"}), want: "~ready-too-early"},
	})
}

func TestImagesThatANodeDoesNotGet(t *testing.T) {
	pulling := func(waiting, event string) []change {
		return with(func(e *evidence.Evidence) {
			e.Capabilities, e.Pods[0].Containers[0].Waiting = spec.Capabilities{spec.RunsPods}, waiting
			e.Events = []evidence.Event{{Object: serverPod, Message: `Failed to pull image "server:1": ` + event}}
		})
	}
	play(t, map[string]scene{
		"never pulled":            {changes: pulling("ErrImageNeverPull", ""), want: "image-missing", says: "IfNotPresent"},
		"not in the registry":     {changes: pulling("ImagePullBackOff", "manifest unknown"), want: "image-missing", says: "manifest unknown"},
		"a registry that is down": {changes: pulling("ErrImagePull", "i/o timeout")},
	})
}

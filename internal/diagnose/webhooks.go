package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

const (
	// The kubelet takes up to 90 s to bring a changed Secret into a pod.
	// See https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/kubelet/pod_workers.go
	certificatePatience = 100 * time.Second
	certificateHint     = "issue the certificate for the Service's name from the CA in caBundle, " +
		"keep that CA across upgrades, and reload it when it changes"
)

// webhooks finds webhooks that do not answer.
func webhooks(j *judgement) {
	var uncalled []string
	for _, w := range j.Webhooks {
		answer, tried := j.answer(w.Key(), w.Service)
		switch {
		case !tried:
		case !answer.OK():
			j.add(j.unanswered(w, answer))
		case j.replied(w, answer):
		case w.Service.Name == "":
			j.skip(fmt.Sprintf("the webhook %s: no matching object could be made", w.Name))
		case w.Admission():
			uncalled = append(uncalled, w.Name)
		default:
			uncalled = append(uncalled, describe(w))
		}
		if answer.OK() && answer.Early != "" {
			behind := j.backends(w.Service)
			j.add(Finding{
				Cause: cause.ReadyTooEarly, Warning: true, Object: behind[len(behind)-1],
				Message:  "It was ready before its webhook answered, so a request right after `helm install --wait` fails.",
				Evidence: []Line{{"error", answer.Early}},
				Hint:     "give it a readiness probe that passes only once the webhook listens and its caBundle is in place",
			})
		}
	}
	if len(uncalled) > 0 && !j.Can(spec.NodeAccess) {
		j.skip("webhooks that were not seen to answer a dry run: " + strings.Join(uncalled, ", "))
	} else if len(uncalled) > 0 {
		j.skip("webhooks for which no matching object could be made, so that only their certificate was checked: " + strings.Join(uncalled, ", "))
	}
}

// replied reports whether a dry run was seen to reach a webhook and come back.
func (j *judgement) replied(w evidence.Webhook, answer evidence.Answer) bool {
	// Only the API server's log shows that a call failed open.
	if w.FailsOpen() && !j.Can(spec.NodeAccess) {
		return false
	}
	return answer.Calls > 0 && slices.ContainsFunc(answer.DryRuns, func(run evidence.DryRun) bool {
		return run.CallError == "" && !strings.Contains(run.Refusal, "does not support dry run")
	})
}

// answer finds the last attempt to reach a webhook or an APIService. While its pods are not ready, the finding is on their workload.
func (j *judgement) answer(key string, service evidence.Ref) (evidence.Answer, bool) {
	answer, tried := j.Check.Answer(key)
	if !j.Callable(service) {
		if !tried {
			j.uncallable = append(j.uncallable, j.backends(service)...)
		}
		return evidence.Answer{}, false
	}
	if !tried {
		j.untried = true
		j.wait(key + " has to answer")
	}
	return answer, tried
}

func (j *judgement) unanswered(w evidence.Webhook, answer evidence.Answer) Finding {
	f := Finding{
		Cause: cause.WebhookUnreachable, Object: w.Config, about: j.backends(w.Service), common: w.Service,
		unfit: true, patience: certificatePatience,
		Message:  "The API server cannot call its webhook.",
		Evidence: []Line{{"webhook", describe(w, w.Rules...)}, {"error", cmp.Or(answer.Certificate, answer.Failure())}},
		Details:  []string{w.Name},
		Hint:     "make the webhook's Service, port and path lead to where the server listens",
	}.in(j.document(w.Config))
	if answer.Certificate != "" || badTLS.MatchString(answer.Failure()) {
		f.Cause = cause.WebhookCertificate
		f.Hint = certificateHint
		f.Message = "The certificate that its webhook serves does not fit the caBundle or the Service's name."
	}
	for _, dial := range j.Check.Dials {
		p := j.pod(dial.Pod)
		if dial.Service == w.Service && dial.Port == w.Port && dial.Refused() && listensElsewhere(p, dial) {
			f.Evidence = append(f.Evidence, refusedLines(p, dial)...)
			if j.hadItsTime(p) && j.idle() {
				f.patience = 0
			}
		}
	}
	if w.FailsOpen() {
		f.Message += " It fails open, so its callers see no error."
	}
	return j.misdirected(f, w.Service, w.Created)
}

// misdirected looks for the reason why a webhook or an APIService leads nowhere.
func (j *judgement) misdirected(f Finding, service evidence.Ref, created time.Time) Finding {
	_, exists := j.Service(service)
	if !exists && service.Name != "" {
		f.Message = fmt.Sprintf("It points at %s, which does not exist.", service)
		f.patience = 20 * time.Second
	}
	namesake := slices.IndexFunc(j.Services, func(s evidence.Service) bool {
		return s.Name == service.Name && (s.Namespace == j.Addon.Namespace || j.runsIn(s.Namespace))
	})
	inherited := created.Before(j.removal()) && j.Latest().Action != evidence.Uninstall
	switch {
	case inherited && (!exists || f.Cause == cause.WebhookCertificate):
		f.Cause = cause.StaleConfig
		f.Message = "It is left from the install before, and the new one has not updated it. " + f.Message
		f.Hint = "update or replace an existing configuration at start-up, and remove the configurations of earlier releases"
	case !exists && namesake >= 0:
		f = inOtherNamespace(f, service, j.Services[namesake].Namespace)
	}
	return f
}

// describe gives a webhook's name, rules and failure policy.
func describe(w evidence.Webhook, rules ...admissionv1.RuleWithOperations) string {
	if !w.Admission() {
		return "conversion of " + w.Config.Name
	}
	var parts []string
	for _, rule := range rules {
		parts = append(parts, fmt.Sprintf("%s of %s", strings.Trim(fmt.Sprint(rule.Operations), "[]"), strings.Join(rule.Resources, ", ")))
	}
	return fmt.Sprintf("%s matches %s, failurePolicy %s", w.Name, strings.Join(parts, "; "), w.FailurePolicy)
}

// refusedWhileReady finds the reason for an operation that failed on a webhook whose pod was Ready and did not listen.
func refusedWhileReady(j *judgement) {
	op := j.Latest()
	if !j.operationFailed() || op.Action == evidence.Uninstall {
		return
	}
	said := slices.Clone(op.Errors)
	for _, p := range j.Pods {
		if p.Role == evidence.RoleAddon && p.RunsOnce && p.Phase != "Succeeded" && p.Created.After(op.Start) {
			for _, c := range p.Containers {
				said = append(said, lastLog(c)...)
			}
		}
	}
	for _, text := range said {
		if w, down := j.webhookIn(text); down && strings.Contains(text, "connection refused") {
			j.blameProbe(w, text)
		}
	}
}

func (j *judgement) blameProbe(w evidence.Webhook, refusal string) {
	service, _ := j.Service(w.Service)
	for _, p := range j.ReadyBehind(w.Service) {
		port := service.TargetPort(w.Port, p)
		// A probe of the webhook's own port has seen it listen. Then it was the Service that lagged behind.
		probed := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return c.ReadinessPort == port })
		if probed || p.ReadySince.IsZero() || p.ReadySince.After(j.Latest().End) {
			continue
		}
		probe := "no readiness probe asks a port"
		if i := slices.IndexFunc(p.Containers, func(c evidence.Container) bool { return c.ReadinessPort != 0 }); i >= 0 {
			probe = fmt.Sprintf("the readiness probe asks port %d", p.Containers[i].ReadinessPort)
		}
		j.add(Finding{
			Cause: cause.ReadyTooEarly, Object: p.Owner, about: j.backends(w.Service), unfit: true,
			Message:  fmt.Sprintf("Its pod was Ready while its webhook %s refused connections, so the %s failed.", w.Name, j.Latest().Action),
			Evidence: []Line{{"probe", fmt.Sprintf("%s, and the webhook is on port %d", probe, port)}, {"error", refusal}},
			Details:  []string{w.Name},
			Hint:     fmt.Sprintf("let the readiness probe pass only once the webhook listens, and check that it does so on port %d", port),
		}.in(j.document(p.Owner)))
		return
	}
}

// apiServices finds aggregated APIs that nothing serves, while the add-on is installed or after it is gone.
func apiServices(j *judgement) {
	removed := j.Check.Has(spec.CheckRemoved)
	for _, s := range j.APIServices {
		answer, tried := j.answer(s.String(), s.Service)
		if !tried || s.Available && answer.OK() {
			continue
		}
		f := Finding{
			Cause: cause.APIServiceUnavailable, Object: s.Ref, about: j.backends(s.Service), unfit: true, patience: certificatePatience,
			Message: fmt.Sprintf("Nothing answers for %s.", s.APIVersion),
			Details: []string{s.APIVersion},
			Hint:    "check its Service, port and certificate; register it only where its server is enabled, and remove it with the add-on",
		}.in(j.document(s.Ref))
		if !s.Available {
			f.Evidence = append(f.Evidence, Line{"status", s.Message})
		}
		if answer.Error != "" {
			f.Evidence = append(f.Evidence, Line{"error", answer.Error})
		}
		if removed {
			f.patience = 20 * time.Second
		}
		f = j.misdirected(f, s.Service, s.Created)
		f.Message += " That breaks discovery for every client, and holds deleted namespaces in Terminating."
		j.add(f)
	}
}

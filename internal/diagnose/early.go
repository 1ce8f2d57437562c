package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
)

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

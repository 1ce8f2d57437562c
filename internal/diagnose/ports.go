package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/spec"
)

// sparePortPatience is how long a pod may run before a port that it has not opened is worth a warning.
const sparePortPatience = 30 * time.Second

// ports finds ports of a Service that a Ready pod refuses. It is an error where nothing of the Service answers.
func ports(j *judgement) {
	for _, s := range j.Services {
		endpoints := slices.DeleteFunc(j.Endpoints(), func(e evidence.Endpoint) bool { return e.Service != s.Ref })
		var refused []evidence.Dial
		answers := s.Foreign
		for _, endpoint := range endpoints {
			switch dial, tried := j.Check.Dial(endpoint); {
			case j.servesExtension(endpoint), tried && dial.Error == "":
				answers = true
			case !tried:
				j.wait(fmt.Sprintf("port %d of %s has to answer", endpoint.Port, s.Ref))
			case dial.Hung:
				j.skip(fmt.Sprintf("port %d of %s: the connection hung, as it does under a NetworkPolicy", endpoint.Port, s.Ref))
			default:
				refused = append(refused, dial)
			}
		}
		if len(refused) > 0 {
			j.add(j.refusedPorts(s, refused, answers))
		}
	}
}

// servesExtension reports whether an endpoint is that of a webhook or an APIService, whose own rule calls it.
func (j *judgement) servesExtension(endpoint evidence.Endpoint) bool {
	webhook := slices.ContainsFunc(j.Webhooks, func(w evidence.Webhook) bool {
		return w.Service == endpoint.Service && w.Port == endpoint.Port
	})
	apiService := slices.ContainsFunc(j.APIServices, func(s evidence.APIService) bool {
		return s.Service == endpoint.Service && s.Port == endpoint.Port
	})
	return webhook && j.Check.Has(spec.CheckWebhooks) || apiService && j.Check.Has(spec.CheckAPIServices)
}

func (j *judgement) refusedPorts(s evidence.Service, refused []evidence.Dial, othersAnswer bool) Finding {
	f := Finding{
		Cause: cause.ServiceUnreachable, Object: s.Ref, about: j.backends(s.Ref), patience: forever,
		Hint: "make the Service's targetPort the port that the program listens on, and have it listen on the pod's address",
	}.in(j.document(s.Ref))
	for _, dial := range refused {
		f.Details = append(f.Details, fmt.Sprint(dial.Port))
		text := fmt.Sprintf("port %d leads to port %d of %s: %s", dial.Port, dial.TargetPort, dial.Pod, dial.Error)
		f.Evidence = append(f.Evidence, Line{"dial", text})
	}
	which := some(slices.Compact(slices.Sorted(slices.Values(f.Details))))
	if !othersAnswer {
		f.Message = fmt.Sprintf("Nobody can connect to it: its pods are Ready, and refuse port %s.", which)
		return f
	}
	f.Message = fmt.Sprintf("A Ready pod refuses its port %s. Its other endpoints answer.", which)
	f.Hint = "leave the port out of the Service while it is turned off, or correct its targetPort"
	f.Warning, f.patience = true, 0
	f.undecided = slices.ContainsFunc(j.Pods, func(p evidence.Pod) bool {
		return p.Ref == refused[0].Pod && j.Now.Sub(p.Created) < sparePortPatience
	})
	return f
}

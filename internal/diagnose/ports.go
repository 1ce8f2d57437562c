package diagnose

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/seatrial/seatrial/internal/cause"
	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/lists"
	"github.com/seatrial/seatrial/internal/spec"
)

// firstEphemeralPort is where the ports begin that Linux gives to a program that asks for any.
const firstEphemeralPort = 32768

// ports finds ports of a Service that a Ready pod refuses, and judges them by what the pod listens on.
func ports(j *judgement) {
	all := j.Endpoints()
	for _, s := range j.Services {
		var refused []evidence.Dial
		for _, endpoint := range all {
			switch dial, tried := j.Check.Dial(endpoint); {
			case endpoint.Service != s.Ref, j.answers(endpoint):
			case !tried:
				j.wait(fmt.Sprintf("port %d of %s has to answer", endpoint.Port, s.Ref))
			case dial.Hung:
				j.skip(fmt.Sprintf("port %d of %s: the connection hung, as it does under a NetworkPolicy", endpoint.Port, s.Ref))
			case !j.onlyNames(s, dial):
				refused = append(refused, dial)
			}
		}
		if len(refused) > 0 {
			j.add(j.refusedPorts(s, refused, lists.Filter(all, j.answers)))
		}
	}
}

func (j *judgement) answers(endpoint evidence.Endpoint) bool {
	dial, tried := j.Check.Dial(endpoint)
	return tried && dial.Error == "" || j.servesExtension(endpoint)
}

// onlyNames reports whether a Service is there to give a pod its name, so that nobody need use the port that it lists.
func (j *judgement) onlyNames(s evidence.Service, dial evidence.Dial) bool {
	p := j.pod(dial.Pod)
	return s.Headless && p.Subdomain == s.Name && !onLoopback(p, dial.TargetPort)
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

// refusedPorts words the finding for a Service. answering lists the endpoints of all Services that do answer.
func (j *judgement) refusedPorts(s evidence.Service, refused []evidence.Dial, answering []evidence.Endpoint) Finding {
	f := Finding{
		Cause: cause.ServiceUnreachable, Object: s.Ref, about: j.backends(s.Ref), patience: forever,
		Hint: "make the Service's targetPort the port that the program listens on, and have it listen on the pod's address",
	}.in(j.document(s.Ref))
	slices.SortStableFunc(refused, func(a, b evidence.Dial) int { return cmp.Compare(a.Port, b.Port) })
	for _, dial := range refused {
		f.Details = append(f.Details, fmt.Sprint(dial.Port))
		f.Evidence = append(f.Evidence, refusedLines(j.pod(dial.Pod), dial)...)
	}
	f.Evidence = lists.Unique(f.Evidence)
	which := some(lists.Unique(f.Details))
	partly := s.Foreign || slices.ContainsFunc(answering, func(e evidence.Endpoint) bool { return e.Service == s.Ref })
	wrong := slices.IndexFunc(refused, func(dial evidence.Dial) bool { return j.misdialled(s, dial, partly, answering) })
	p := j.pod(refused[max(wrong, 0)].Pod)
	sockets, known := p.Sockets()
	silent := known && !listensElsewhere(p, refused[0])
	switch {
	case wrong >= 0:
		f.Message = fmt.Sprintf("Its port %d leads to port %d, and its pod listens on %s.",
			refused[wrong].Port, refused[wrong].TargetPort, socketsText(sockets))
		f.Evidence = append(f.Evidence, state(p)[1:]...)
		if target := refused[wrong].TargetPort; declares(p, target) && !onLoopback(p, target) {
			f.Hint = "the pod declares that port, so tell the program to listen on it, or read in the log why it does not"
		}
		if j.hadItsTime(p) && j.idle() {
			f.patience = 0
		}
		return f
	case partly:
		f.Message = fmt.Sprintf("A Ready pod refuses its port %s. Its other endpoints answer.", which)
		f.Hint = "leave the port out of the Service while it is turned off, or correct its targetPort"
	case silent:
		f.Message = fmt.Sprintf("Its pods are Ready, and have not opened port %s or any other.", which)
		f.Hint = "read in the log what the program waits for; if it has to be configured first, ship it only once it is"
		f.Evidence = append(f.Evidence, state(p)[1:]...)
		if len(answering) == 0 && !s.Headless {
			f.Message += " Nothing else of the add-on answers either."
			return f
		}
	case s.Headless && known:
		f.Message = fmt.Sprintf("Its pods refuse its port %s. It is headless, so only clients that look the port up will notice.", which)
	default:
		f.Message = fmt.Sprintf("Nobody can connect to it: its pods are Ready, and refuse port %s.", which)
		return f
	}
	f.Warning = true
	f.patience = 0
	f.undecided = j.Now.Sub(p.Created) < quietSpell || !j.expired() && slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
		return c.Silent() && (j.Now.Sub(c.Running) < c.Grace || j.Now.Sub(c.Activity.Busy) < shortestLook)
	})
	return f
}

// misdialled reports whether a pod's sockets show that a refused port is a mistake, and not one that is turned off.
func (j *judgement) misdialled(s evidence.Service, dial evidence.Dial, partly bool, answering []evidence.Endpoint) bool {
	p := j.pod(dial.Pod)
	switch {
	case slices.ContainsFunc(answering, func(e evidence.Endpoint) bool { return e.Service == s.Ref && e.Port == dial.Port }):
		return false // as where only the leader serves
	case onLoopback(p, dial.TargetPort):
		return true
	case s.Headless || !listensElsewhere(p, dial):
		return false
	case !partly, dial.Port == s.TCP[0] && !slices.Contains(s.Metrics, dial.Port) && j.onlyMetrics(answering):
		return true
	}
	// A port that no Service leads to is probably the one that was meant.
	// If the pod declares it, it may be for probes or peers, and so counts only against the Service's first port.
	sockets, _ := p.Sockets()
	return slices.ContainsFunc(sockets, func(socket netip.AddrPort) bool {
		port := int32(socket.Port())
		reached := slices.ContainsFunc(j.Endpoints(), func(e evidence.Endpoint) bool { return e.Pod == p.Ref && e.TargetPort == port })
		meantForOthers := socket.Addr().IsLoopback() || port >= firstEphemeralPort || declares(p, port) && dial.Port != s.TCP[0]
		return !reached && !meantForOthers
	})
}

// onlyMetrics reports whether the endpoints serve nothing that users come for.
func (j *judgement) onlyMetrics(endpoints []evidence.Endpoint) bool {
	return len(endpoints) > 0 && !slices.ContainsFunc(endpoints, func(e evidence.Endpoint) bool {
		s, _ := j.Service(e.Service)
		return !slices.Contains(s.Metrics, e.Port)
	})
}

// listensElsewhere reports whether the program that should take a refused connection has opened some other port.
func listensElsewhere(p evidence.Pod, dial evidence.Dial) bool {
	sockets, _ := p.Sockets()
	unopened := slices.ContainsFunc(p.Containers, func(c evidence.Container) bool {
		return c.Silent() && slices.Contains(c.Declared, dial.TargetPort)
	})
	return len(sockets) > 0 && !unopened && !p.Listens(dial.TargetPort)
}

func onLoopback(p evidence.Pod, port int32) bool {
	sockets, _ := p.Sockets()
	return !p.Listens(port) && slices.ContainsFunc(sockets, func(s netip.AddrPort) bool { return int32(s.Port()) == port })
}

func declares(p evidence.Pod, port int32) bool {
	return slices.ContainsFunc(p.Containers, func(c evidence.Container) bool { return slices.Contains(c.Declared, port) })
}

// pod finds the pod that has a name now.
func (j *judgement) pod(ref evidence.Ref) evidence.Pod {
	pod, _ := lists.Find(j.Pods, func(p evidence.Pod) bool { return p.Ref == ref && p.Live() })
	return pod
}

func refusedLines(p evidence.Pod, dial evidence.Dial) []Line {
	text := fmt.Sprintf("port %d leads to port %d of %s: %s", dial.Port, dial.TargetPort, dial.Pod, dial.Error)
	return append([]Line{{"dial", text}}, listening(p)...)
}

// listening says what a pod listens on, if that is known.
func listening(p evidence.Pod) []Line {
	if sockets, known := p.Sockets(); known {
		return []Line{{"sockets", fmt.Sprintf("%s listens on %s", p.Ref, socketsText(sockets))}}
	}
	return nil
}

// socketsText gives a socket's address only where it is not open to all.
func socketsText(sockets []netip.AddrPort) string {
	var names []string
	for _, s := range sockets {
		name := s.String()
		if s.Addr().IsUnspecified() {
			name = fmt.Sprint("port ", s.Port())
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "nothing"
	}
	return some(lists.Unique(names))
}

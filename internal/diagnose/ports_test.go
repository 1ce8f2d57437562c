package diagnose

import (
	"testing"

	"github.com/seatrial/seatrial/internal/evidence"
)

func TestAPortIsJudgedByWhatThePodListensOn(t *testing.T) {
	dead, spare, deadMain := dialled("refused"), dialled("ok", "refused"), dialled("refused", "ok")
	declared := func(port int32) fact { return container(func(c *evidence.Container) { c.Declared = []int32{port} }) }
	othersAnswer := func(e *evidence.Evidence) {
		neighbour(func(*evidence.Pod) {})(e)
		e.Services = append(e.Services, evidence.Service{
			Ref: evidence.Ref{Namespace: "home", Name: "store"}, Selector: e.Pods[1].Labels, TCP: []int32{80}, Targets: map[int32]string{80: "80"},
		})
		all := e.Endpoints()
		e.Check.Dials = append(e.Check.Dials, evidence.Dial{Endpoint: all[len(all)-1]})
	}
	sidecar := func(e *evidence.Evidence) {
		own := *serverContainer(e)
		listensOn("[::]:15001")(e)
		e.Pods[0].Containers = append(e.Pods[0].Containers, own)
	}
	metrics := func(e *evidence.Evidence) { e.Services[0].Metrics = []int32{81} }
	headless := func(e *evidence.Evidence) { e.Services[0].Headless = true }
	governs := func(e *evidence.Evidence) { e.Pods[0].Subdomain = "web" }
	replaced := func(e *evidence.Evidence) { e.Pods = append(e.Pods, evidence.Pod{Owner: web, Deleted: ago(50)}) }
	try(t, map[string]trial{
		"another port":                    {facts(aged(31), dead, listensOn("[::]:6379")), "service-unreachable", "listens on port 6379"},
		"which its log may explain":       {facts(aged(31), dead, listensOn("[::]:6379")), "service-unreachable", "its own log"},
		"than the one that it declares":   {facts(aged(31), dead, listensOn("[::]:6379"), declared(8080)), "service-unreachable", "the pod declares that port"},
		"the declared one, on loopback":   {facts(dead, listensOn("127.0.0.1:8080"), declared(8080)), "service-unreachable", "listen on the pod's address"},
		"in a pod that has just started":  {facts(aged(25), dead, listensOn("[::]:6379")), "service-unreachable?", ""},
		"in one that may wait for a lock": {facts(dead, listensOn("[::]:6379"), replaced), "service-unreachable?", ""},
		"loopback only":                   {facts(spare, listensOn("[::]:8080", "127.0.0.1:8081")), "service-unreachable", "127.0.0.1:8081"},
		"nothing, beside a part that answers": {
			facts(aged(31), dead, listensOn(), othersAnswer), "~service-unreachable", "its own log",
		},
		"nothing, behind a sidecar":       {facts(dead, listensOn(), declared(8080), sidecar, othersAnswer), "~service-unreachable", ""},
		"nothing yet, as its probes let":  {facts(dead, listensOn(), grace(90), othersAnswer), "~service-unreachable?", ""},
		"nothing, and nothing else":       {facts(dead, listensOn(), overdue), "service-unreachable", "Nothing else of the add-on answers"},
		"a port that is turned off":       {facts(spare, listensOn("[::]:8080", "127.0.0.1:6060", "[::]:41234")), "~service-unreachable", ""},
		"beside one for probes":           {facts(spare, listensOn("[::]:8080", "[::]:9000"), declared(9000)), "~service-unreachable", ""},
		"beside one that nothing reaches": {facts(spare, listensOn("[::]:8080", "[::]:9000")), "service-unreachable", "port 9000"},
		"a dead main port":                {facts(deadMain, listensOn("[::]:8081", "[::]:9000"), declared(9000)), "service-unreachable", ""},
		"one beside nothing but metrics":  {facts(deadMain, listensOn("[::]:8081"), metrics), "service-unreachable", "listens on port 8081"},
		"one of a part that is optional":  {facts(deadMain, listensOn("[::]:8081"), metrics, othersAnswer), "~service-unreachable", ""},
		"a Service that only gives names": {facts(dead, listensOn("[::]:6379"), headless, governs), "", ""},
		"names for a pod on loopback":     {facts(dead, listensOn("127.0.0.1:8080"), headless, governs), "service-unreachable", ""},
		"another headless Service":        {facts(dead, listensOn("[::]:6379"), headless), "~service-unreachable", ""},
	})
}

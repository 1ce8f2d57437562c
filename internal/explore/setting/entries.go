package setting

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/explore/reads"
)

// An entry is what users put into a mapping or a list that charts call by a customary name.
type entry struct {
	key *regexp.Regexp
	// spellings are in JSON, the commonest first. ID stands for a word that differs from key to key.
	spellings []string
	// runs is set where no working add-on can be harmed by it.
	runs bool
}

func named(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:` + pattern + `)$`) }

// The second item of each finds a template that indents only the first line, and a "true" one that does not quote.
var entries = []entry{
	{named(`\w*annotations`), []string{`{"owner-ID": "trial", "scrape-ID": "true"}`}, true},
	{named(`\w*labels`), []string{`{"team-ID": "trial", "watched-ID": "true"}`}, true},
	{named(`(extra|additional)?env(s|Vars)?`), []string{
		`[{"name": "TRIAL_ID", "value": "trial"}, {"name": "TRIAL_MODE_ID", "value": "quiet"}]`,
		`{"TRIAL_ID": "trial", "TRIAL_MODE_ID": "true"}`,
		`{"TRIAL_ID": {"value": "trial"}}`,
	}, true},
	{named(`\w*tolerations`), []string{
		`[{"key": "dedicated", "operator": "Equal", "value": "trial", "effect": "NoSchedule"}, {"key": "spot", "operator": "Exists"}]`,
	}, true},
	{named(`(init|container)?resources`), []string{`{"requests": {"cpu": "10m", "memory": "32Mi"}}`}, true},
	{named(`nodeSelector`), []string{`{"disktype": "ssd", "dedicated": "true"}`}, false},
	{named(`affinity`), []string{`{"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution":
		[{"weight": 1, "preference": {"matchExpressions": [{"key": "spot", "operator": "DoesNotExist"}]}}]}}`}, true},
	{named(`topologySpreadConstraints`), []string{`[{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone",
		"whenUnsatisfiable": "ScheduleAnyway", "labelSelector": {"matchLabels": {"app": "trial"}}}]`}, true},
	{named(`(image)?pullSecrets`), []string{`[{"name": "hub-ID"}, {"name": "mirror-ID"}]`, `["hub-ID", "mirror-ID"]`}, false},
	{named(`(extra|additional)Args`), []string{`["--v=2", "--logtostderr"]`, `{"v": "debug"}`}, false},
	{named(`(extra|additional)?volumes`), []string{`[{"name": "scratch-ID", "emptyDir": {"medium": "Memory"}}]`}, false},
	{named(`(extra|additional)?(init)?containers|sidecars`), []string{`[{"name": "helper-ID", "image": "busybox"}]`}, false},
	{named(`(pod|container)?securityContext`), []string{`{"runAsUser": 1000, "runAsGroup": 1000}`}, false},
	{named(`hostAliases`), []string{`[{"ip": "192.0.2.1", "hostnames": ["trial.example"]}]`}, true},
	{named(`dnsConfig`), []string{`{"options": [{"name": "rotate"}], "searches": ["trial.example"]}`}, false},
	{named(`priorityClassName`), []string{`"system-cluster-critical"`}, false},
}

// selects matches the labels that pick other objects, and the lists of labels' names.
var selects = regexp.MustCompile(`(?i)(selector|match|target|honor|external|allow|drop|keep)\w*labels`)

func entryFor(p reads.Path) *entry {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key.MatchString(p.Key()) })
	if i < 0 || selects.MatchString(p.Key()) {
		return nil
	}
	return &entries[i]
}

// podField names the entry's field, if a pod that lacks it may not be able to run where the others do.
func (e entry) podField() string {
	for _, field := range []string{"tolerations", "imagePullSecrets"} {
		if e.key.MatchString(field) {
			return "." + field
		}
	}
	return ""
}

// NamesAField reports whether a key is a word of Kubernetes' own, such as hostNetwork, which no chart uses for something else.
func NamesAField(p reads.Path) bool {
	fields := []map[string]string{
		corev1.PodSpec{}.SwaggerDoc(), corev1.Container{}.SwaggerDoc(), corev1.ServiceSpec{}.SwaggerDoc(), appsv1.DeploymentSpec{}.SwaggerDoc(),
	}
	compound := p.Key() != strings.ToLower(p.Key())
	return compound && slices.ContainsFunc(fields, func(docs map[string]string) bool { return docs[p.Key()] != "" })
}

// Customary reports whether a key has a name by which users know what it is to do.
func Customary(p reads.Path) bool { return entryFor(p) != nil }

// idOf is a short word that differs from key to key.
func idOf(p reads.Path) string {
	return fmt.Sprintf("%02x", crc32.ChecksumIEEE([]byte(p.String()))&0xff)
}

// fitting returns the spellings that may suit a value, those of its default's type first.
// fields are the keys that the templates look for in it.
func (e entry) fitting(p reads.Path, current any, fields []string) (spellings []Values) {
	var typed int
	for _, text := range e.spellings {
		text = strings.ReplaceAll(text, "ID", idOf(p))
		known := func(field string) bool { return strings.Contains(text, `"`+field+`"`) }
		var to any
		if err := json.Unmarshal([]byte(text), &to); err != nil {
			panic(err)
		}
		if len(fields) > 0 && !slices.ContainsFunc(fields, known) {
			continue
		}
		if current == nil || fmt.Sprintf("%T", to) == fmt.Sprintf("%T", current) {
			spellings = slices.Insert(spellings, typed, split(p, to))
			typed++
		} else {
			spellings = append(spellings, split(p, to))
		}
	}
	if typed == 0 {
		return nil
	}
	return spellings
}

// Mistyped lists the entries whose default is an empty list where Kubernetes has a mapping, or the reverse.
func (c Chart) Mistyped() (all []Setting) {
	Walk(c.Defaults, func(p reads.Path, value any) {
		e := entryFor(p)
		use, named := c.Uses.Named(p)
		_, isText := value.(string)
		if e == nil || !named || isText || !c.free(p) || !takesEntry(p, value) || len(c.Uses.Fields(p)) > 0 || e.fitting(p, value, nil) != nil {
			return
		}
		all = append(all, Setting{Path: p, Spellings: e.fitting(p, nil, nil), Unlocks: c.unlocks(p, use.Guards)})
	})
	return all
}

// lacksAny reports whether a value is a list of mappings without one of these keys. An env needs no valueFrom beside its value.
func lacksAny(value any, keys []string) bool {
	items, _ := value.([]any)
	if len(items) == 0 {
		return false
	}
	first, isMapping := items[0].(map[string]any)
	return isMapping && slices.ContainsFunc(keys, func(key string) bool { return first[key] == nil && key != "valueFrom" })
}

// split makes a value of each key of a mapping, so that a failure can be shrunk to one of them. The string "true" comes last.
func split(p reads.Path, to any) (values Values) {
	mapping, ok := to.(map[string]any)
	if !ok {
		return Values{{Path: p, To: to}}
	}
	var last Values
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		if v := (Value{Path: p.Child(key), To: mapping[key]}); v.To == "true" {
			last = append(last, v)
		} else {
			values = append(values, v)
		}
	}
	return append(values, last...)
}

// takesEntry reports whether a default leaves room for an entry: it is empty, or a mapping of strings to add to.
func takesEntry(p reads.Path, current any) bool {
	switch current := current.(type) {
	case map[string]any:
		isMetadata := entries[0].key.MatchString(p.Key()) || entries[1].key.MatchString(p.Key())
		for _, value := range current {
			if _, isString := value.(string); !isString || !isMetadata {
				return false
			}
		}
		return true
	case []any:
		return len(current) == 0
	}
	return current == nil || current == ""
}

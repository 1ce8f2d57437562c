package install

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/manifest"
)

const dnsLabel = `[a-z0-9](?:[a-z0-9-]*[a-z0-9])?`

var (
	// settingPath matches the fields from which a program takes its settings. A certificate's names are looked up by nobody.
	settingPath = regexp.MustCompile(`\.(?:args|command)\[\d+\]$|\.env\[\d+\]\.value$|^\.data\.|^\.spec\.externalName$`)
	// fullHost is NAME.NAMESPACE.svc, with any domain. shortHost is a single label in a URL, or before a port.
	fullHost  = regexp.MustCompile(`(?:^|[^\w$%{}*-])((` + dnsLabel + `)\.(` + dnsLabel + `)\.svc\b(?:\.` + dnsLabel + `)*)`)
	shortHost = regexp.MustCompile(`://([a-z]` + dnsLabel + `)(?:[:/]|$)|(?:^|=)([a-z]` + dnsLabel + `):\d{2,5}$`)
	comment   = regexp.MustCompile(`(?m)^\s*#.*$`)
)

// hosts finds the names of Services, and the default domain, in the settings that an object gives to a program.
func hosts(object *unstructured.Unstructured) (found []evidence.Host) {
	if object.GetKind() == "Secret" || object.GetKind() == "CustomResourceDefinition" {
		return nil
	}
	add := func(host evidence.Host) {
		if !slices.ContainsFunc(found, func(h evidence.Host) bool { return h.Name == host.Name }) {
			found = append(found, host)
		}
	}
	for _, field := range fields(object, settingPath) {
		// A ConfigMap can be large, and most hold no name.
		if !strings.Contains(field.Value, ".svc") && !strings.Contains(field.Value, evidence.DefaultDomain) && len(field.Value) > 4096 {
			continue
		}
		text := comment.ReplaceAllString(field.Value, "")
		for _, match := range fullHost.FindAllStringSubmatch(text, -1) {
			add(evidence.Host{Path: field.Path, Name: match[1], Service: match[2], Namespace: match[3]})
		}
		for _, match := range shortHost.FindAllStringSubmatch(text, -1) {
			if name := match[1] + match[2]; name != "localhost" {
				add(evidence.Host{Path: field.Path, Name: name, Service: name})
			}
		}
		if strings.Contains(fullHost.ReplaceAllString(text, ""), evidence.DefaultDomain) {
			add(evidence.Host{Path: field.Path, Name: evidence.DefaultDomain})
		}
	}
	return found
}

// locateHosts gives each host of a document the first line of the piece that has it as a whole name.
func locateHosts(d Document, p manifest.Piece) {
	for i, host := range d.Hosts {
		pattern := `[^\w-]` + regexp.QuoteMeta(host.Name) + `\b`
		if host.Service == host.Name {
			pattern = `://` + host.Name + `\b|\b` + host.Name + `:\d`
		}
		d.Hosts[i].Line = d.Line
		if at := regexp.MustCompile(pattern).FindStringIndex(p.Text); at != nil {
			d.Hosts[i].Line = p.LineAt(at[1])
		}
	}
}

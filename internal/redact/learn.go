package redact

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// LearnObject keeps an object's name, and learns what it holds: a Secret's data, and literals under a secret-looking name.
func (r *Redactor) LearnObject(object map[string]any) {
	// Helm's record of a release is large, and the objects in it are seen on their own.
	if object == nil || object["type"] == "helm.sh/release.v1" {
		return
	}
	metadata, _ := object["metadata"].(map[string]any)
	r.Keep(asText(metadata["name"]))
	r.Keep(asText(metadata["namespace"]))
	switch {
	case holdsSecretData(object):
		for _, secret := range secretData(object) {
			r.Learn(secret)
		}
	case object["kind"] != "CustomResourceDefinition": // whose schema describes passwords, and holds none
		content := maps.Clone(object)
		content["metadata"] = nil
		content["status"] = nil
		eachLeaf(content, r.learnLiteral)
	}
}

// holdsSecretData includes a document that lacks its kind, since kubectl's error echoes the whole of it.
func holdsSecretData(object map[string]any) bool {
	kind := asText(object["kind"])
	return strings.EqualFold(kind, "Secret") || kind == "" && (object["data"] != nil || object["stringData"] != nil)
}

// secretData lists what a Secret holds, in whatever shape, both as it is written and decoded.
func secretData(object map[string]any) (secrets []string) {
	for _, field := range []string{"data", "stringData"} {
		eachLeaf(object[field], func(text string, at place) {
			// A token's Secret also holds the name of its namespace, and a certificate is public.
			if at.key == "namespace" || strings.HasSuffix(at.key, ".crt") {
				return
			}
			secrets = append(secrets, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				secrets = append(secrets, string(decoded))
			}
		})
	}
	return secrets
}

// learnLiteral learns a value that is in no Secret, or the credentials in it.
func (r *Redactor) learnLiteral(text string, at place) {
	if at.key == "secretName" || at.key == "name" && at.role == reference {
		r.Keep(text) // that object may be missing, and a finding then has to name it
	}
	r.add(credentialsIn(text)...)
	if at.key == "-p" || at.key == "-u" || at.key == "--user" {
		r.add(credentialsIn(at.key + " " + text)...)
	}
	if !at.secret() || placeholder.MatchString(text) {
		return
	}
	// Where a template leaves it unquoted, YAML takes the rest for the name of an anchor or a tag.
	r.add(text, strings.TrimLeft(text, "*&!"))
	for line := range strings.Lines(text) {
		if !strings.Contains(line, ": ") && !boilerplate.MatchString(strings.TrimSpace(line)) {
			r.add(line)
		}
	}
}

// LearnValues learns the secrets among a chart's values: those under a secret-looking name,
// and those that went into a Secret among the objects rendered from them. A document that could not be parsed is nil.
func (r *Redactor) LearnValues(values map[string]any, rendered ...map[string]any) {
	var held []string
	for _, object := range rendered {
		if holdsSecretData(object) {
			held = append(held, secretData(object)...)
		}
	}
	eachLeaf(values, func(text string, at place) {
		r.learnLiteral(text, at)
		inSecret := slices.ContainsFunc(held, func(secret string) bool { return isPartOf(text, secret) })
		if inSecret {
			r.Learn(text)
		}
		// Where a Secret cannot be parsed, nobody can tell what went into it, and the parser's error quotes an alias.
		if alias, ok := strings.CutPrefix(text, "*"); ok && slices.ContainsFunc(rendered, unreadable) {
			r.add(alias, aliasName.FindString(alias))
		}
		if inSecret || at.secret() && !placeholder.MatchString(text) {
			r.given.Store(text, true)
		}
		// A name, such as an image's or a host's, is what findings are about.
		if describes := at.role == public || at.role == reference; !describes && !isPlain(text) && !placeholder.MatchString(text) {
			r.Learn(text)
		}
	})
}

// LearnDefaults learns the secrets among a chart's own values: those under a secret-looking name.
func (r *Redactor) LearnDefaults(values map[string]any) {
	eachLeaf(values, func(text string, at place) {
		// Defaults have many words such as "secretsBackend: kubernetes", and hiding those would garble the evidence.
		if isPlain(text) && !namesCredential.MatchString(at.key) {
			return
		}
		r.learnLiteral(text, at)
		if at.secret() && !placeholder.MatchString(text) {
			r.given.Store(text, true)
		}
	})
}

// LearnUnparsed learns from a document that is no valid YAML, of which the parser's error may quote any part.
// If it is a Secret, all that follows its data counts.
func (r *Redactor) LearnUnparsed(document string) {
	r.add(credentialsIn(document)...)
	start := secretFields.FindStringIndex(document)
	if start == nil || otherKind.MatchString(document) && !secretKind.MatchString(document) {
		return
	}
	for line := range strings.Lines(document[start[1]:]) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "name: "); ok {
			r.Keep(name)
		}
		if key, value, ok := strings.Cut(line, ": "); ok && fieldKey.MatchString(key) {
			line = value
		}
		if line = strings.TrimSpace(line); line != "Secret" && line != "Opaque" && !boilerplate.MatchString(line) {
			r.add(line, strings.Trim(line, "\"'*&!"))
			r.add(strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\"'{}[],:*&!", c) })...)
			r.add(aliasName.FindString(strings.TrimLeft(line, "*&!")))
		}
	}
}

func unreadable(object map[string]any) bool { return object == nil }

var (
	word      = regexp.MustCompile(`[\w+/.]+`)
	aliasName = regexp.MustCompile(`^[\w-]+`)

	namesCredential = regexp.MustCompile(credentialWord + `$`)
	secretFields    = regexp.MustCompile(`\b(data|stringData)["']?:`)
	secretKind      = regexp.MustCompile(`\bkind["']?:\s*["']?Secret\b`)
	otherKind       = regexp.MustCompile(`\bkind["']?:`)
	fieldKey        = regexp.MustCompile(`^\s*["']?[\w./-]+["']?$`)
)

// isPartOf reports whether a value is in a Secret's text by more than chance.
func isPartOf(value, secret string) bool {
	switch {
	case len(value) <= 1 || isSwitch(value):
		return value == secret
	case len(value) <= 3:
		return slices.Contains(word.FindAllString(secret, -1), value)
	}
	return strings.Contains(secret, value)
}

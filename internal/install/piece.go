package install

import (
	stdjson "encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/seatrial/seatrial/internal/evidence"
)

// A piece is the text between two separators: one YAML document or, at the start of a file, any number in JSON.
type piece struct {
	File
	// line is where the text starts in its file.
	line      int
	mayBeJSON bool
	// hooks is set where Helm's annotations count: in templates, and not in crds/ or under kubectl.
	hooks bool
}

var (
	preamble     = regexp.MustCompile(`^(?:\s*(?:#.*)?\n)*`)
	yamlLine     = regexp.MustCompile(`line (\d+): `)
	badSeparator = regexp.MustCompile(`(?m)^---`)
)

// notYAML starts the problem of a document that cannot be parsed.
const notYAML = "is not valid YAML: "

// decode reads the piece with the decoder that kubectl and Helm use.
func (p piece) decode() (documents []Document) {
	outline := outlineOf(p.Text)
	at := evidence.Document{File: p.Name, Line: p.lineAt(len(preamble.FindString(p.Text))), DuplicateKey: outline.duplicateKey}
	if outline.secondObject > 0 {
		at.MissingSeparator = p.line + outline.secondObject - 1
	}
	if outline.aliased > maxAliased {
		at.Problem = tooAliased
		return []Document{{Document: at, oversized: true}}
	}
	next := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(p.Text)).Decode
	if p.mayBeJSON {
		next = utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(p.Text), 4096).Decode
	}
	for rest := p; ; at.DuplicateKey = "" {
		var raw runtime.RawExtension
		var content any
		err := next(&raw)
		if err == nil && len(raw.Raw) > 0 {
			err = json.Unmarshal(raw.Raw, &content)
		}
		if errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return append(documents, p.unreadable(at, err))
		}
		// JSON comes out as it was written.
		if after, ok := strings.CutPrefix(strings.TrimLeft(rest.Text, " \t\r\n"), string(raw.Raw)); ok && content != nil {
			end := len(rest.Text) - len(after)
			at.Line, rest.line, rest.Text = rest.lineAt(end-len(raw.Raw)), rest.lineAt(end), after
		}
		installed := content != nil
		if installed && p.hooks {
			at.Hooks, installed = hooksOf(content)
		}
		if installed {
			for _, d := range flatten(content, at) {
				p.locate(d)
				documents = append(documents, d)
			}
		}
	}
}

func (p piece) lineAt(offset int) int {
	return p.line + strings.Count(p.Text[:min(offset, len(p.Text))], "\n")
}

func (p piece) unreadable(at evidence.Document, err error) Document {
	message := strings.TrimPrefix(err.Error(), "error converting YAML to JSON: ")
	at.DuplicateKey, at.Problem = "", notYAML+strings.TrimPrefix(message, "yaml: ")
	if syntax, ok := errors.AsType[utilyaml.JSONSyntaxError](err); ok {
		at.Line, at.Problem = p.lineAt(int(syntax.Offset)), "is not valid JSON: "+syntax.Err.Error()
	} else if syntax, ok := errors.AsType[*stdjson.SyntaxError](err); ok { // from the third object on
		at.Line, at.Problem = p.lineAt(int(syntax.Offset)), "is not valid JSON: "+syntax.Error()
	} else if match := badSeparator.FindStringIndex(p.Text); match != nil && strings.Contains(message, "document separator") {
		at.Line, at.Problem = p.lineAt(match[0]), "has text after its ---, where only a comment may stand"
	} else if match := yamlLine.FindStringSubmatchIndex(message); match != nil {
		offset, _ := strconv.Atoi(message[match[2]:match[3]]) // the pattern takes only digits
		at.Line, at.Problem = max(p.line+offset-1, 1), notYAML+message[match[1]:]
	}
	return Document{Document: at, unparsed: p.Text}
}

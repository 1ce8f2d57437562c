package manifest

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
)

// A Piece is the text between two separators: one YAML document or, at the start of a file, any number in JSON.
type Piece struct {
	File
	// Line is where the text starts in its file.
	Line      int
	mayBeJSON bool
}

var (
	preamble     = regexp.MustCompile(`^(?:\s*(?:#.*)?\n)*`)
	yamlLine     = regexp.MustCompile(`line (\d+): `)
	badSeparator = regexp.MustCompile(`(?m)^---`)
)

// notYAML starts the problem of a document that cannot be parsed.
const notYAML = "is not valid YAML: "

// Decode reads the piece with the decoder that kubectl and Helm use.
func (p Piece) Decode() (documents []Document) {
	outline := outlineOf(p.Text)
	at := Document{Piece: p, Line: p.LineAt(len(preamble.FindString(p.Text))), DuplicateKey: outline.duplicateKey}
	if outline.secondObject > 0 {
		at.MissingSeparator = p.Line + outline.secondObject - 1
	}
	if outline.aliased > MaxAliased {
		at.Problem = tooAliased
		at.Oversized = true
		return []Document{at}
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
			at.Line = rest.LineAt(end - len(raw.Raw))
			rest.Line = rest.LineAt(end)
			rest.Text = after
		}
		if at.Enclosing = content; content != nil {
			documents = append(documents, flatten(content, at)...)
		}
	}
}

// LineAt returns the line of the file at an offset into the piece.
func (p Piece) LineAt(offset int) int {
	return p.Line + strings.Count(p.Text[:min(offset, len(p.Text))], "\n")
}

func (p Piece) unreadable(at Document, err error) Document {
	message := strings.TrimPrefix(err.Error(), "error converting YAML to JSON: ")
	at.DuplicateKey = ""
	at.Problem = notYAML + strings.TrimPrefix(message, "yaml: ")
	if syntax, ok := errors.AsType[utilyaml.JSONSyntaxError](err); ok {
		at.Line = p.LineAt(int(syntax.Offset))
		at.Problem = "is not valid JSON: " + syntax.Err.Error()
	} else if syntax, ok := errors.AsType[*stdjson.SyntaxError](err); ok { // from the third object on
		at.Line = p.LineAt(int(syntax.Offset))
		at.Problem = "is not valid JSON: " + syntax.Error()
	} else if match := badSeparator.FindStringIndex(p.Text); match != nil && strings.Contains(message, "document separator") {
		at.Line = p.LineAt(match[0])
		at.Problem = "has text after its ---, where only a comment may stand"
	} else if match := yamlLine.FindStringSubmatchIndex(message); match != nil {
		offset, _ := strconv.Atoi(message[match[2]:match[3]]) // the pattern takes only digits
		at.Line = max(p.Line+offset-1, 1)
		at.Problem = notYAML + message[match[1]:]
	}
	at.Enclosing = nil
	return at
}

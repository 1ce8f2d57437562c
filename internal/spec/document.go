package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/manifest"
)

// maxFileSize bounds each file that this package reads.
const maxFileSize = 4 << 20

// A file is the content of a YAML file, and where it came from.
type file struct {
	position
	data []byte
}

// open reads the file that was named at p.
func (p position) open(path string) (file, error) {
	full, err := p.locate(path)
	if err != nil {
		return file{}, err
	}
	reader, err := os.Open(full)
	if err != nil {
		return file{}, p.errorf("%w", err)
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxFileSize+1))
	if err := errors.Join(err, reader.Close()); err != nil {
		return file{}, p.errorf("%w", err)
	}
	if len(data) > maxFileSize {
		return file{}, p.errorf("%s is larger than the limit of %d MiB", path, maxFileSize>>20)
	}
	return file{position{origin: manifest.ShortPath(full), dir: filepath.Dir(full)}, data}, nil
}

// documents parses the file, and leaves out empty documents. No alias or merge key remains in the result.
func (f file) documents() ([]position, error) {
	var documents []position
	decoder, expander := yaml.NewDecoder(bytes.NewReader(f.data)), expander{at: f.position}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, f.syntaxError(err)
		}
		root, err := expander.expand(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !isNull(root) {
			documents = append(documents, f.of(root))
		}
	}
}

// decode reads the file's one document into target.
func (f file) decode(target any) error {
	documents, err := f.documents()
	switch {
	case err != nil:
		return err
	case len(documents) == 0:
		return fmt.Errorf("%s:1: the file is empty", f.origin)
	case len(documents) > 1:
		return documents[1].errorf("a second document starts here, but this file takes one")
	}
	return decodeInto(documents[0], target)
}

var syntaxPattern = regexp.MustCompile(`(?s)yaml: (?:line (\d+): )?(.*)`)

// syntaxHints adds the usual reasons to the parser's messages.
var syntaxHints = map[string]string{
	"found character that cannot start any token": " (look for a tab in the indentation, or a ` or @ that needs quotes)",
	"mapping values are not allowed in this context": " (here or on the line above, look for a wrong indentation, " +
		`a no-break space, or a ": " that needs quotes)`,

	"control characters are not allowed":     saveAsUTF8,
	"invalid leading UTF-8 octet":            saveAsUTF8,
	"invalid trailing UTF-8 octet":           saveAsUTF8,
	"incomplete UTF-8 octet sequence":        saveAsUTF8,
	"did not find expected <document start>": " (put a line with --- between two documents)",
}

const saveAsUTF8 = " (save the file as UTF-8)"

func (f file) syntaxError(err error) error {
	match := syntaxPattern.FindStringSubmatch(err.Error())
	if match == nil {
		return f.errorf("%w", err)
	}
	line, problem := match[1], match[2]+syntaxHints[match[2]]
	if line == "" { // The parser gives none for the first line, nor for a bad encoding or alias.
		return f.errorf("not valid YAML: %s", problem)
	}
	return fmt.Errorf("%s:%s: not valid YAML: %s", f.origin, line, problem)
}

// The bounds on a file once its aliases are written out.
const (
	maxExpandedNodes = 500_000
	maxExpandedBytes = 4 * maxFileSize
	maxDepth         = 200
)

// An expander copies a tree of nodes with its aliases and merge keys written out.
type expander struct {
	at           position
	nodes, bytes int
}

func (e *expander) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	e.nodes++
	e.bytes += len(node.Value)
	switch {
	case depth > maxDepth:
		return nil, e.at.of(node).errorf("nested deeper than %d levels, or an alias holds itself", maxDepth)
	case e.nodes > maxExpandedNodes || e.bytes > maxExpandedBytes:
		return nil, e.at.of(node).errorf("the file expands to more than %d values or %d MiB", maxExpandedNodes, maxExpandedBytes>>20)
	case node.Kind == yaml.AliasNode:
		return e.expand(node.Alias, depth+1)
	}
	// Block style and a spelt-out null keep a scalar's type when the node is written again.
	out := &yaml.Node{Kind: node.Kind, Style: node.Style &^ yaml.FlowStyle, Tag: node.Tag, Value: node.Value, Line: node.Line}
	if isNull(node) {
		out.Value = "null"
	}
	for i, child := range node.Content {
		copied, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 && copied.Kind != yaml.ScalarNode {
			copied.Line = out.Content[i-1].Line // Errors about a block give the line of its key.
		}
		out.Content = append(out.Content, copied)
	}
	if out.Kind == yaml.MappingNode {
		return out, e.merge(out)
	}
	return out, nil
}

// merge replaces a mapping's << keys with the entries that it does not have itself.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch {
		case pair[0].ShortTag() != "!!merge":
			own = append(own, pair...)
			seen[pair[0].Value] = true
		case pair[1].Kind == yaml.SequenceNode:
			sources = append(sources, pair[1].Content...)
		default:
			sources = append(sources, pair[1])
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return e.at.of(source).errorf("<< merges only mappings")
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if !seen[pair[0].Value] {
				own = append(own, pair...)
				seen[pair[0].Value] = true
			}
		}
	}
	mapping.Content = own
	return nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// valueOf returns a mapping's value for key, or nil.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// describe names what a node holds, for a message.
func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	return `"` + node.Value + `"`
}

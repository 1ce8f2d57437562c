package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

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

package source

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDecoded bounds the YAML that is decoded, which takes some twenty times its size in memory.
const maxDecoded = 4 << 20

// An indexEntry is one version of a chart in the index of a Helm repository.
type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls" yaml:"urls"`
	Digest  string   `json:"digest" yaml:"digest"`
}

// readReleases returns the releases of chart from an index of at most limit bytes. Helm's repo.LoadIndexFile
// decodes all of an index, which for the tens of megabytes of a large repository would break the bound on memory.
// See https://github.com/helm/helm/blob/v3.22.1/pkg/repo/index.go
func readReleases(r io.Reader, chart string, limit int64) ([]indexEntry, error) {
	limited := &io.LimitedReader{R: r, N: limit + 1}
	head, err := io.ReadAll(io.LimitReader(limited, maxDecoded))
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries" yaml:"entries"`
	}
	switch whole := io.MultiReader(bytes.NewReader(head), limited); {
	case len(head) < maxDecoded:
		err = yaml.Unmarshal(head, &index)
	case head[0] == '{':
		err = json.NewDecoder(whole).Decode(&index)
	default:
		var part []byte
		if part, err = excerpt(whole, chart); err == nil {
			err = yaml.Unmarshal(part, &index)
		}
	}
	switch {
	case limited.N == 0:
		return nil, tooLarge(limit)
	case err != nil:
		return nil, fmt.Errorf("it is not the index of a Helm repository: %.300w", err)
	case len(index.Entries[chart]) == 0:
		return nil, fmt.Errorf("it lists no chart %q", chart)
	}
	return index.Entries[chart], nil
}

// excerpt cuts one chart's entry out of a large index, which is in block style as Helm writes it.
func excerpt(r io.Reader, chart string) ([]byte, error) {
	part := []byte("entries:\n")
	var inEntries, inChart bool
	var chartIndent int
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxDecoded)
	for lines.Scan() {
		line := lines.Text()
		text := strings.TrimSpace(line)
		switch indent := len(line) - len(strings.TrimLeft(line, " ")); {
		case text == "" || text[0] == '#':
		case indent == 0:
			inEntries = text == "entries:"
			inChart = false
		case inEntries && (chartIndent == 0 || indent == chartIndent) && text[0] != '-':
			chartIndent = indent
			inChart = strings.Trim(text, `"':`) == chart
		}
		if inChart {
			if part = append(append(part, line...), '\n'); len(part) > 2*maxDecoded {
				return nil, errors.New("the chart's entry is too long")
			}
		}
	}
	return part, lines.Err()
}

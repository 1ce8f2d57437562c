package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxJSON leaves 25 KiB for each of 10,000 cells.
const maxJSON = 256 << 20

// A document is report.json: the report, and the conclusions that a script would otherwise have to draw.
type document struct {
	Report
	// Outcome is Passed, Partly checked, Only known failures, No new failures, Part of a release, Failed, Incomplete,
	// Not qualified or Nothing was tested.
	Outcome string `json:"outcome"`
	*qualification
}

// Read loads the report.json in dir.
func Read(dir string) (Report, error) {
	path := filepath.Join(dir, "report.json")
	file, err := os.Open(path)
	if err != nil {
		return Report{}, fmt.Errorf("reading the report: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxJSON {
		return Report{}, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxJSON>>20)
	}
	data, err := io.ReadAll(decoded(io.LimitReader(file, maxJSON)))
	if err != nil {
		return Report{}, fmt.Errorf("reading the report: %w", err)
	}
	var r Report
	err = json.Unmarshal(data, &r)
	switch {
	// Another version's fields may have other types.
	case r.SchemaVersion != 0 && r.SchemaVersion != SchemaVersion:
		return Report{}, fmt.Errorf("%s has schemaVersion %d, and this Seatrial reads %d", path, r.SchemaVersion, SchemaVersion)
	case err != nil:
		return Report{}, fmt.Errorf("%s is not a whole report in JSON (UTF-8, or UTF-16 with a byte order mark): %w", path, err)
	case r.SchemaVersion == 0:
		return Report{}, fmt.Errorf("%s has no schemaVersion, so Seatrial did not write it", path)
	}
	return r, nil
}

// decoded reads UTF-8, or UTF-16 where a byte order mark says so.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func writeJSON(w io.Writer, r Report) error {
	r.SchemaVersion = SchemaVersion
	r.Cells = append([]Cell{}, r.Cells...)
	for i := range r.Cells {
		r.Cells[i].Findings = withoutNulls(r.Cells[i].Findings)
		if chained := r.Cells[i].Chained; chained != nil {
			r.Cells[i].Chained = new(*chained)
			r.Cells[i].Chained.Findings = withoutNulls(chained.Findings)
		}
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(document{r, r.outcome(), r.qualification()})
}

// withoutNulls copies findings so that each list is encoded as [] and never as null.
func withoutNulls(findings []Finding) []Finding {
	out := make([]Finding, len(findings))
	for i, f := range findings {
		f.Evidence = append([]string{}, f.Evidence...)
		f.Consequences = withoutNulls(f.Consequences)
		out[i] = f
	}
	return out
}

package install

import "testing"

func TestAMemoParsesOnlyWhatHasChanged(t *testing.T) {
	var memo Memo
	name := func(parser, text string) (name string, parsed bool) {
		file := File{Name: "a.yaml", Text: "{apiVersion: v1, kind: Secret, metadata: {name: " + text + "}}"}
		documents := memo.Parse(parser, file, func(f File) []Document {
			parsed = true
			return Parse(f)
		})
		return documents[0].Name, parsed
	}
	for _, step := range []struct {
		parser, name string
		parsed       bool
	}{{"helm3", "a", true}, {"helm3", "a", false}, {"helm4", "a", true}, {"helm3", "b", true}, {"helm3", "a", true}} {
		if got, parsed := name(step.parser, step.name); got != step.name || parsed != step.parsed {
			t.Errorf("%+v: got %s, parsed %v", step, got, parsed)
		}
	}
}

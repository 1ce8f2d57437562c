package install

import "sync"

// A Memo keeps the documents of each file from one render to the next, for a caller that renders one chart many times.
// Parsing is most of a render's work, and a value changes few files. Renders then share objects, which nobody may change.
type Memo struct {
	mu    sync.Mutex
	files map[memoKey]parsed
}

type memoKey struct{ parser, file string }

type parsed struct {
	text      string
	documents []Document
}

// Parse returns the documents that parse makes of a file, or made of the same text the last time. A nil Memo keeps nothing.
func (m *Memo) Parse(parser string, f File, parse func(File) []Document) []Document {
	if m == nil {
		return parse(f)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[memoKey]parsed{}
	}
	key := memoKey{parser, f.Name}
	if last, known := m.files[key]; !known || last.text != f.Text {
		m.files[key] = parsed{f.Text, parse(f)}
	}
	return m.files[key].documents
}

package spec

import "errors"

// Plan returns the selected cells, ordered by the add-on's name, then by version, then as the scenarios were
// named. Every error is one of usage or configuration, and may have a line for each of several mistakes.
func Plan(s Selection) ([]Cell, error) {
	cells, shard, err := s.plan()
	if err != nil {
		return nil, err
	}
	return shard.of(cells), nil
}

// plan returns the cells of all shards, and the shard that is selected.
func (s Selection) plan() ([]Cell, shard, error) {
	var errs problems
	f, err := s.parse()
	errs.add(err)
	m, err := s.matrix()
	if errs.add(err); len(errs) > 0 {
		return nil, shard{}, errs
	}
	cells, err := s.cells(m, f)
	return cells, f.shard, err
}

func (s Selection) cells(m matrix, f flags) ([]Cell, error) {
	m.addRelease()
	l, err := newLibrary(m, f.Scenarios)
	if err != nil {
		return nil, err
	}
	if s.Release() {
		l.matrix.Kubernetes = nil
		l.everyClaim = true
	}
	picks, err := l.choose(s.Profile, f.block)
	if err != nil {
		return nil, err
	}
	l.history = s.History
	if l.changes, err = s.changeFilter(m); err != nil {
		return nil, err
	}
	var cells []Cell
	var errs problems
	var hasChart bool
	for _, r := range rowsOf(picks) {
		if errs.add(l.resolveRow(&r, f)) {
			continue
		}
		hasChart = hasChart || r.current.Chart != nil
		if cells = append(cells, l.cellsOf(&r)...); len(cells) > maxCells {
			return nil, errTooManyCells
		}
	}
	switch {
	case len(errs) > 0 || hasChart:
	case len(s.Set)+len(s.Values) > 0:
		errs.add(errors.New("--set and --values are for charts, and none is selected"))
	case len(s.Installers) > 0:
		errs.add(errors.New("--installer is for charts, and none is selected"))
	}
	return cells, errs.err()
}

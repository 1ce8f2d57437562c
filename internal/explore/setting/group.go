package setting

import "slices"

// A Trial is a setting in the form in which it has an effect.
type Trial struct {
	Kind Kind
	// Values has the choices that unlock the setting, and then the setting's own.
	Values Values
	// Effect is that of all the values, against the defaults.
	Effect Effect
	// NewImage is set where it brings an image that the defaults do not have, and that may not be at hand.
	NewImage bool
	// Podless is set where no pod runs, so that any two trials can share a cell unless they contradict each other.
	Podless bool
}

// priority orders the trials. Ports and names come first and by themselves, because they fail most and each failure is dear to shrink.
func (t Trial) priority() int {
	switch {
	case t.Podless:
		return 0
	case t.NewImage:
		return int(Off) + 2
	case t.Kind < On && len(t.Values.Choices()) > 0:
		return int(On) // with the switch that unlocks it
	}
	return int(t.Kind)
}

// compatible reports whether two trials can share a cell without one hiding the other.
func (t Trial) compatible(other Trial) bool {
	for _, a := range t.Values {
		for _, b := range other.Values {
			clash := a.Path.Overlaps(b.Path) && a.String() != b.String()
			// Two ports that move together can agree where either alone would break the add-on. Two names can collide.
			alike := (t.Kind == Name || t.Kind == Port && !t.Podless) && other.Kind == t.Kind &&
				!a.Choice && a.String() != b.String() && a.To == b.To
			if clash || alike {
				return false
			}
		}
	}
	hides := func(a, b Trial) bool {
		onlyRenames := a.Podless && a.Kind == Name
		return !onlyRenames && b.Effect.Touches(a.Effect.Removed...) && !slices.Equal(a.Effect.Removed, b.Effect.Removed)
	}
	return t.priority() == other.priority() && !hides(t, other) && !hides(other, t)
}

// A Group is trials that are made at once.
type Group []Trial

// Values returns those of all the trials.
func (g Group) Values() (all Values) {
	for _, t := range g {
		all = all.With(t.Values...)
	}
	return all
}

// Groups puts compatible trials together, the most promising first.
func Groups(trials []Trial) (groups []Group) {
	for _, t := range slices.SortedStableFunc(slices.Values(trials), func(a, b Trial) int { return a.priority() - b.priority() }) {
		fits := func(g Group) bool {
			return !slices.ContainsFunc(g, func(other Trial) bool { return !t.compatible(other) })
		}
		if i := slices.IndexFunc(groups, fits); i >= 0 {
			groups[i] = append(groups[i], t)
		} else {
			groups = append(groups, Group{t})
		}
	}
	return groups
}

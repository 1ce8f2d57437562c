package versions

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	latest := Latest().String()
	for text, want := range map[string]string{
		"1.23,1.30-1.34":     "1.23,1.30-1.34",
		"1.15-latest":        "1.15-" + latest,
		"latest":             latest,
		"v1.30":              "1.30",
		"1.30.x":             "1.30",
		"V1.30.2":            "1.30",
		"1.29+":              "1.29-" + latest,
		"1.12+":              "1.15-" + latest,
		" 1.31 , 1.30,1.31,": "1.30-1.31",
		"v1.20 – v1.22 1.25": "1.20-1.22,1.25",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"1.3":       "did you mean 1.30?",
		"1.2+":      "did you mean 1.20?",
		"1.25-1.3":  "did you mean 1.30?",
		"1.14":      "did you mean 1.15?",
		"1.30-1.99": "did you mean " + Latest().String() + "?",
		"1.34-1.30": "did you mean 1.30-1.34?",
		"1.30-":     "lacks an end",
		"2.0":       "not a Kubernetes version",
		">=1.30":    "not a Kubernetes version",
		",,":        "no Kubernetes version",
	} {
		if got, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %s, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestRandomRanges(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), All()
	spell := func(r Kubernetes) string {
		return fmt.Sprintf([]string{"%s", "v%s", "%s.x", "v%s.3"}[random.IntN(4)], r)
	}
	for range 500 {
		var items []string
		wanted := map[Kubernetes]bool{}
		for range 1 + random.IntN(4) {
			from := random.IntN(len(all))
			to := min(from+random.IntN(5), len(all)-1)
			items = append(items, spell(all[from])+"-"+spell(all[to]))
			for _, r := range all[from : to+1] {
				wanted[r] = true
			}
		}
		want := Set(slices.DeleteFunc(All(), func(r Kubernetes) bool { return !wanted[r] }))
		for _, text := range []string{strings.Join(items, ","), want.String()} {
			if got, err := Parse(text); err != nil || !slices.Equal(got, want) {
				t.Fatalf("Parse(%q) = %s, %v; want %s", text, got, err, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"1.23,1.30-1.34", "1.29+", "1.1-1.2", "-+", "latest-latest"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(set.String()); err != nil || !slices.Equal(again, set) {
			t.Errorf("%q gives %s, which reads back as %s, %v", text, set, again, err)
		}
		if claim, err := ParseClaim(text); err != nil || !slices.Equal(claim.Released(), set) {
			t.Errorf("%q gives %s, but as a claim %s, %v", text, set, claim, err)
		}
	})
}

func TestBeyondTheTable(t *testing.T) {
	latest, next := Latest(), Of(Latest().Minor+1)
	closed, open := "1.30-"+latest.String(), "1.30-"+next.String()
	const hint = "give --k8s"
	for text, want := range map[string][3]string{
		"1.30+":             {closed, closed, open},
		"1.30-Latest":       {closed, closed, open},
		closed:              {closed, closed, closed},
		"latest":            {latest.String(), latest.String(), Set{latest, next}.String()},
		open:                {hint, open, hint},
		next.Version:        {hint, next.String(), hint},
		next.String() + "+": {hint, "is empty", hint},
		"1.999":             {"did you mean", "did you mean", "did you mean"},
	} {
		for i, parse := range []func(string) (Set, error){Parse, ParseAny, ParseClaim} {
			set, err := parse(text)
			if strings.HasPrefix(want[i], "1.") && set.String() != want[i] || !strings.HasPrefix(want[i], "1.") && !strings.Contains(fmt.Sprint(err), want[i]) {
				t.Errorf("parser %d reads %q as %s, %v; want %s", i, text, set, err, want[i])
			}
		}
	}
}

func TestWholeVersions(t *testing.T) {
	far := Of(Latest().Minor + 3).String()
	for text, want := range map[string]string{
		far:                   "kindest/node:v" + far + ".0",
		far + ".2":            "kindest/node:v" + far + ".2",
		"V" + far + ".0-RC.1": "kindest/node:v" + far + ".0-rc.1",
		"1.34.0-beta.0":       "kindest/node:v1.34.0-beta.0",
		"1.34.2":              Of(34).Image,
	} {
		set, err := ParseAny(text)
		if err != nil || len(set) != 1 || set[0].Image != want || set[0].KubeadmPatch != Latest().KubeadmPatch {
			t.Fatalf("%s gives %#v, %v; want %s", text, set, err, want)
		}
		if again, err := ParseAny(set[0].Name()); err != nil || !slices.Equal(again, set) {
			t.Errorf("%s is named %s, which reads back as %#v, %v", text, set[0].Name(), again, err)
		}
	}
	if set, err := ParseAny("1.30.0-1.32.1"); err != nil || set.String() != "1.30-1.32" {
		t.Errorf("a range of whole versions gives %s, %v", set, err)
	}
	if _, err := ParseAny(far + "," + far + ".0-rc.0"); err == nil || !strings.Contains(err.Error(), "one release of each minor") {
		t.Errorf("two releases of a minor give %v", err)
	}
}

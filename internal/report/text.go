package report

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/seatrial/seatrial/internal/diagnose"
	"github.com/seatrial/seatrial/internal/lists"
)

const (
	headlineWidth = 88
	proseWidth    = 96
	labelWidth    = len("again")
)

// Headline is the first line of Text, without a line break: the verdict, the name and the time.
func (c Cell) Headline() string {
	word := strings.ToUpper(Plain(string(c.Verdict)))
	if c.Verdict == diagnose.NotApplicable {
		word = "N/A "
	}
	left, right := word+" "+c.Name(), duration(c.Seconds)
	if c.Flaky {
		left += " (flaky)"
	}
	gap := max(2, headlineWidth-utf8.RuneCountInString(left)-len(right))
	return left + strings.Repeat(" ", gap) + right
}

// Text is the cell with all its findings in full.
func (c Cell) Text() string { return Printed{}.Text(c) }

// Printed has the name of the cell under which each finding was shown in full.
type Printed map[printedFinding]string

type printedFinding struct {
	addon, identity, message string
	severity                 diagnose.Severity
}

// Text is the cell as a terminal shows it, after the cells before it.
func (p Printed) Text(c Cell) string {
	var b strings.Builder
	b.WriteString(c.Headline() + "\n")
	writeProse(&b, "  ", c.Reason)
	if c.Flaky {
		writeRow(&b, "  ", labelWidth, row{"flaky", c.runs()})
	}
	for _, f := range c.unallowed() {
		key := printedFinding{c.Addon, fmt.Sprint(f.Cause, f.Object, f.Identity.Details), f.Message, f.Severity}
		if first, shown := p[key]; shown && first != c.Name() {
			f = Finding{Cause: f.Cause, Severity: f.Severity, Object: f.Object + ", as in " + first}
		} else {
			p[key] = c.Name()
		}
		writeFinding(&b, "  ", "", f)
	}
	if c.Chained != nil {
		writeRow(&b, "  ", labelWidth, row{"chained", c.Chained.String() + "; the verdict above is that of a run alone"})
		for _, f := range c.Chained.Findings {
			writeFinding(&b, "    ", "", f)
		}
	}
	for _, r := range c.rows() {
		writeRow(&b, "  ", labelWidth, r)
	}
	return b.String()
}

// unallowed lists the findings that no entry of allow covers. The others are only counted.
func (c Cell) unallowed() []Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.Allowed != "" })
}

// rows follow a cell's findings. They say what it has seen that asks for no change, and how to look further.
func (c Cell) rows() []row {
	rows := labelled("after", c.Before())
	if c.WatchedSeconds > 0 && c.Verdict != diagnose.Fail {
		rows = append(rows, row{"watched", "its containers stayed up for " + duration(c.WatchedSeconds)})
	}
	if allowed := len(c.Findings) - len(c.unallowed()); allowed > 0 {
		rows = append(rows, row{"allowed", plural(allowed, "finding")})
	}
	rows = slices.Concat(rows, labelled("kept", c.Kept...), labelled("not exercised", c.NotExercised...))
	rows = append(rows, labelled("unmatched", c.Unmatched...)...)
	if c.Kubeconfig != "" {
		rows = append(rows, row{"kept", "KUBECONFIG=" + c.Kubeconfig})
	}
	if c.notable() || c.Setting != "" && len(c.Findings) > 0 {
		rows = append(rows, labelled("again", c.Again)...)
	}
	return rows
}

// Summary is the text that closes a run: the cells that need attention, a line each, and the totals.
func (r Report) Summary() string {
	var b strings.Builder
	for _, c := range r.Cells {
		if c.notable() {
			fmt.Fprintf(&b, "%-7s  %s  %s\n", Plain(string(c.Verdict)), c.Name(), c.trouble())
		}
	}
	if changes := r.changes(); changes != nil {
		b.WriteString(changeTally(changes) + ".\n")
		for _, c := range changes {
			for _, d := range c.Defects {
				where := strings.Join([]string{d.Addon, d.Versions, strings.Join(d.Scenarios, ", ")}, " · ")
				fmt.Fprintf(&b, "  %-8s  %s\n", c.Kind, Plain(where+"  "+d.Cause+"  "+d.Object))
			}
		}
	}
	for _, notice := range r.notices() {
		b.WriteString(Plain(notice) + "\n")
	}
	if q := r.qualification(); q != nil {
		fmt.Fprintf(&b, "The release is %s.\n  %s\n", q.Word(), strings.Join(q.lines(), "\n  "))
	}
	fmt.Fprintf(&b, "%s in %s. %s.\n", r.outcome(), duration(r.Seconds), r.tally())
	return b.String()
}

// notable reports whether a summary lists the cell.
func (c Cell) notable() bool { return !c.Verdict.OK() || c.Verdict == diagnose.Known || c.varies() }

// trouble adds the verdicts of a cell that varies to what why returns.
func (c Cell) trouble() string {
	if c.Chained != nil {
		return strings.TrimSpace(c.why() + " (chained: " + c.Chained.String() + ")")
	}
	if c.Flaky {
		return strings.TrimSpace(c.why() + " (flaky: " + c.runs() + ")")
	}
	return c.why()
}

// why explains the verdict in one line: the causes of its errors, or else its reason.
func (c Cell) why() string {
	failures := lists.Filter(c.Findings, func(f Finding) bool { return f.Severity == diagnose.SeverityError })
	causes := lists.Unique(lists.Map(failures, func(f Finding) string { return f.Cause }))
	if len(causes) == 0 || !c.Verdict.Judged() {
		return plainLines(c.Reason)[0]
	}
	return Plain(strings.Join(causes, ", "))
}

func writeRow(b *strings.Builder, indent string, width int, r row) {
	label, width := r.Label, max(width, len(r.Label))
	for _, line := range plainLines(r.Text) {
		fmt.Fprintf(b, "%s%-*s  %s\n", indent, width, label, line)
		label = ""
	}
}

func writeProse(b *strings.Builder, indent, text string) {
	if text == "" {
		return
	}
	for _, paragraph := range plainLines(text) {
		for _, line := range wrap(paragraph, max(40, proseWidth-len(indent))) {
			b.WriteString(indent + line + "\n")
		}
	}
}

func duration(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

// A row is a labelled piece of text under a finding or a cell.
type row diagnose.Line

// labelled makes a row of each text that is not empty.
func labelled(label string, texts ...string) []row {
	return lists.Map(lists.Without(texts, []string{""}), func(text string) row { return row{label, text} })
}

func (f Finding) rows() []row {
	file := f.File
	if file != "" && f.Line > 0 {
		file = fmt.Sprintf("%s:%d", file, f.Line)
	}
	rows := slices.Concat(labelled("file", file), labelled("context", f.Context))
	for _, line := range f.lines() {
		// The file is evidence too, and is shown already.
		if line.Label != "file" || !slices.Contains(rows, row(line)) {
			rows = append(rows, row(line))
		}
	}
	return slices.Concat(rows, labelled("allowed", f.Allowed), labelled("fix", f.Hint))
}

func writeFinding(b *strings.Builder, indent, lead string, f Finding) {
	if f.Severity == diagnose.SeverityWarning {
		lead += "warning: "
	}
	b.WriteString(indent + lead + strings.TrimSpace(Plain(f.Cause+"  "+f.Object)) + "\n")
	indent += "  "
	writeProse(b, indent, f.Message)
	rows, width := f.rows(), labelWidth
	for _, r := range rows {
		width = max(width, len(r.Label))
	}
	for _, r := range rows {
		writeRow(b, indent, width, r)
	}
	for _, consequence := range f.Consequences {
		writeFinding(b, indent, "↳ ", consequence)
	}
}

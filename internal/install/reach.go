package install

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
)

// This file tells whether a part of a template can depend on the cluster. In doubt, it can.

var (
	asksCluster = regexp.MustCompile(`\b(?:Capabilities|lookup)\b`)
	asksHistory = regexp.MustCompile(`\b(?:IsInstall|IsUpgrade|Revision)\b`)
	// runsAnything matches a call of a template whose name or text is computed.
	runsAnything = regexp.MustCompile(`\btpl\b|\binclude\s+[^"\s]|\binclude\s*-?}}`)
	// change matches the functions through which one template can affect another, and the start of what they change.
	change     = regexp.MustCompile(`[{(|=-]\s*(?:set|unset|merge|mergeOverwrite|mustMerge\w*)\s+\(?\s*([$.\w]+)`)
	definition = regexp.MustCompile(`\{\{-?\s*(?:define|block)\s+("[^"]*")`)
	variable   = regexp.MustCompile(`\$\w`)
)

// chartTexts are all the texts that a render can run.
type chartTexts struct {
	// templates go by their paths in the chart, and named by their names in quotes.
	templates, named map[string]string
	all              strings.Builder
}

// seesCluster reports whether the cluster can have a part in what a line of a template does. Line 0 stands for all lines.
func (p *Package) seesCluster(render Render, file string, line int, upgrades bool) bool {
	loaded, err := LoadChart(p, loader.Load)
	if err != nil {
		return true
	}
	texts := &chartTexts{templates: map[string]string{}, named: map[string]string{}}
	texts.add(loaded, "")
	fmt.Fprintln(&texts.all, render.given)
	sees := func(text string) bool {
		return asksCluster.MatchString(text) || upgrades && asksHistory.MatchString(text)
	}
	text, found := texts.templates[file]
	if !found || sees(texts.reach(leadingTo(text, line))) {
		return true
	}
	for name, text := range texts.templates {
		if reached := texts.reach(text); !strings.HasPrefix(path.Base(name), "_") && changesShared(reached) && sees(reached) {
			return true
		}
	}
	return false
}

// changesShared reports whether a text changes a map that it has not made itself.
func changesShared(text string) bool {
	const makesMap = `(?:dict|deepCopy)\b`
	return slices.ContainsFunc(change.FindAllStringSubmatch(text, -1), func(match []string) bool {
		target := match[1]
		declared := regexp.MustCompile(regexp.QuoteMeta(target) + `\s*:=\s*\(?` + makesMap).MatchString(text)
		return !declared && target != "dict" && target != "deepCopy"
	})
}

func (t *chartTexts) add(c *chart.Chart, folder string) {
	for _, f := range c.Templates {
		text := string(f.Data)
		t.templates[folder+f.Name] = text
		t.named[fmt.Sprintf("%q", c.ChartFullPath()+"/"+f.Name)] = text
		// A definition ends before the next begins, unless that is a block inside it.
		starts := definition.FindAllStringSubmatchIndex(text, -1)
		for i, at := range starts {
			end := len(text)
			if i+1 < len(starts) && !strings.Contains(text, "block") {
				end = starts[i+1][0]
			}
			t.named[text[at[2]:at[3]]] += text[at[0]:end]
		}
	}
	for _, f := range slices.Concat(c.Templates, c.Files) {
		t.all.Write(f.Data)
	}
	fmt.Fprintln(&t.all, c.Values)
	for _, sub := range c.Dependencies() {
		t.add(sub, folder+"charts/"+sub.Name()+"/")
	}
}

// reach returns a text together with all the templates that it can call.
func (t *chartTexts) reach(text string) string {
	reached := map[string]bool{}
	for grown := true; grown; {
		if runsAnything.MatchString(text) {
			return t.all.String()
		}
		grown = false
		for name, body := range t.named {
			if !reached[name] && strings.Contains(text, name) {
				reached[name], grown, text = true, true, text+body
			}
		}
	}
	return text
}

// leadingTo returns the actions on a line of a template, and the conditions around them.
// Where those are not all that the line depends on, it returns the whole template.
func leadingTo(text string, line int) string {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return text
	}
	var walk func(list *parse.ListNode) string
	walk = func(list *parse.ListNode) (found string) {
		if list == nil {
			return ""
		}
		for _, node := range list.Nodes {
			onLine := 1+strings.Count(text[:node.Position()], "\n") == line
			if branch := branchOf(node); branch != nil {
				if inside := walk(branch.List) + walk(branch.ElseList); inside != "" || onLine {
					found += "{{" + branch.Pipe.String() + "}}" + inside
				}
			} else if onLine && node.Type() != parse.NodeText {
				found += node.String()
			}
		}
		return found
	}
	found := walk(tree.Root)
	if found == "" || variable.MatchString(found) || strings.Contains(text, "break") || strings.Contains(text, "continue") {
		return text
	}
	return found
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch n := node.(type) {
	case *parse.IfNode:
		return &n.BranchNode
	case *parse.WithNode:
		return &n.BranchNode
	case *parse.RangeNode:
		return &n.BranchNode
	}
	return nil
}

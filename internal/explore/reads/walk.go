package reads

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/internal/lists"
)

const (
	// mostGuards bounds the places that are remembered for one value.
	mostGuards = 6
	// mostCalls bounds the work on a chart. Beyond it, every value counts as read.
	mostCalls = 20000
)

// An analysis is the state of one chart.
type analysis struct {
	// trees has all definitions of each name, since any of them may be the one that wins.
	trees map[string][]*parse.Tree
	// texts names the trees that tpl may run.
	texts     []string
	summaries map[string]summary
	// apis are the constants that .Capabilities.APIVersions.Has is given.
	apis []string
	// active counts the calls of each template that are under way.
	active map[string]int
	// lost is set where some text may read values in a way that cannot be followed.
	tpl, lost bool
}

func (a *analysis) parse(name, text string) error {
	tree, defined := parse.New(name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", defined); err != nil {
		return err
	}
	for name, tree := range defined {
		a.trees[name] = append(a.trees[name], tree)
	}
	return nil
}

// addText notes a string that tpl may run, and gives it a name.
// Those that do not speak of Helm's context are another program's templates.
func (a *analysis) addText(text string) (name string, added bool) {
	readsValues := strings.Contains(text, "Values")
	if !strings.Contains(text, "{{") || !readsValues && !strings.Contains(text, "include") && !strings.Contains(text, "template") {
		return "", false
	}
	name = "text " + text
	if slices.Contains(a.texts, name) {
		return name, true
	}
	if a.parse(name, text) != nil {
		a.lost = a.lost || readsValues
		return "", false
	}
	a.texts = append(a.texts, name)
	return name, true
}

// A summary has the uses of one call of a template, by their paths.
type summary map[string]*Use

func (s summary) add(use Use, guard []Condition) {
	key := use.Path.String()
	if s[key] == nil {
		s[key] = &Use{Path: use.Path}
	}
	known := s[key]
	known.Whole = known.Whole || use.Whole
	if use.Fallback != nil {
		known.Fallback = use.Fallback
	}
	if len(use.Words) > 0 {
		known.Words = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Words, use.Words))))
	}
	inner := use.Guards
	if len(inner) == 0 {
		inner = [][]Condition{nil}
	}
	for _, conditions := range inner {
		whole := slices.Concat(guard, conditions)
		same := func(other []Condition) bool { return reflect.DeepEqual(other, whole) }
		if len(known.Guards) < mostGuards && !slices.ContainsFunc(known.Guards, same) {
			known.Guards = append(known.Guards, whole)
		}
	}
}

// A frame is a place in a template. It is copied into each block, so that what the block declares ends with it.
type frame struct {
	*analysis
	uses      summary
	dot       value
	variables map[string]*value
	guard     []Condition
}

// note records a use of each of the chart's values that v stands for.
func (f frame) note(v value, use Use) {
	for _, p := range v.paths {
		if inside, ok := inValues(p); ok && (len(inside) > 0 || use.Whole) {
			use.Path = inside
			f.uses.add(use, f.guard)
		}
	}
}

// consume counts all in and below the values as read.
func (f frame) consume(values ...value) value {
	for _, v := range values {
		f.note(v, Use{Whole: true})
		f.consume(v.items...)
		for _, key := range slices.Sorted(maps.Keys(v.fields)) {
			f.consume(v.fields[key])
		}
	}
	return computed
}

// include follows a named template. Each is followed once for each argument.
func (f frame) include(name string, dot value) {
	key := fmt.Sprint(name, dot)
	uses, known := f.summaries[key]
	if !known {
		if f.active[name] > 1 || len(f.summaries) > mostCalls || len(f.trees[name]) == 0 {
			f.consume(dot)
			return
		}
		uses = summary{}
		f.summaries[key] = uses
		f.active[name]++
		for _, tree := range f.trees[name] {
			frame{analysis: f.analysis, uses: uses, dot: dot, variables: map[string]*value{"$": new(dot)}}.list(tree.Root)
		}
		f.active[name]--
	}
	for _, use := range uses {
		f.uses.add(*use, f.guard)
	}
}

// block returns the frame of a block that runs under further conditions.
func (f frame) block(conditions []Condition) frame {
	f.variables = maps.Clone(f.variables)
	f.guard = slices.Concat(f.guard, conditions)
	return f
}

func (f frame) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if printed := f.pipe(node.Pipe); len(node.Pipe.Decl) == 0 {
				f.consume(printed)
			}
		case *parse.TemplateNode:
			f.include(node.Name, f.pipe(node.Pipe))
		case *parse.IfNode:
			f.branch(&node.BranchNode)
		case *parse.WithNode:
			f.branch(&node.BranchNode)
		case *parse.RangeNode:
			f.loop(&node.BranchNode)
		}
	}
}

func (f frame) branch(node *parse.BranchNode) {
	f = f.block(nil)
	test := f.pipe(node.Pipe).tested()
	then := f.block(test.when)
	if node.NodeType == parse.NodeWith {
		then.dot = test
	}
	then.list(node.List)
	f.block(test.unless).list(node.ElseList)
}

func (f frame) loop(node *parse.BranchNode) {
	over := f.commands(node.Pipe)
	f.note(over, Use{Whole: true})
	// The second round sees what the first has assigned to the variables outside.
	for range 2 {
		before := f.snapshot()
		body := f.block(nil)
		body.dot = over.field(anyKey)
		for i, variable := range node.Pipe.Decl {
			if i == len(node.Pipe.Decl)-1 {
				body.bind(variable, body.dot, node.Pipe.IsAssign)
			} else {
				body.bind(variable, computed, node.Pipe.IsAssign)
			}
		}
		body.list(node.List)
		if reflect.DeepEqual(before, f.snapshot()) {
			break
		}
	}
	f.block(nil).list(node.ElseList)
}

func (f frame) snapshot() map[string]value {
	values := map[string]value{}
	for name, v := range f.variables {
		values[name] = *v
	}
	return values
}

// bind declares a variable or assigns to it. After an assignment it may hold either value, as the branch may not be taken.
func (f frame) bind(variable *parse.VariableNode, v value, assign bool) {
	name := variable.Ident[0]
	if held := f.variables[name]; assign && held != nil {
		// A path that grows in a loop cannot be followed to its end.
		grows := func(p Path) bool {
			return slices.ContainsFunc(held.paths, func(before Path) bool { return len(before) < len(p) && before.Contains(p) })
		}
		f.note(v, Use{Whole: slices.ContainsFunc(v.paths, grows)})
		*held = union(*held, v)
	} else {
		f.variables[name] = &v
	}
}

func (f frame) pipe(pipe *parse.PipeNode) value {
	if pipe == nil {
		return value{}
	}
	result := f.commands(pipe)
	for _, variable := range pipe.Decl {
		f.bind(variable, result, pipe.IsAssign)
	}
	return result
}

func (f frame) commands(pipe *parse.PipeNode) (result value) {
	for i, command := range pipe.Cmds {
		args := lists.Map(command.Args[1:], f.operand)
		if i > 0 {
			args = append(args, result)
		}
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = f.call(function.Ident, args, command)
		} else if result = f.operand(command.Args[0]); len(args) > 0 { // a method
			if strings.HasSuffix(command.Args[0].String(), ".APIVersions.Has") {
				f.apis = append(f.apis, args[0].words...)
			}
			result = f.consume(args...)
		}
	}
	return result
}

func (f frame) operand(node parse.Node) value {
	switch node := node.(type) {
	case *parse.DotNode:
		return f.dot
	case *parse.FieldNode:
		return f.lookup(f.dot, node.Ident...)
	case *parse.VariableNode:
		if held := f.variables[node.Ident[0]]; held != nil {
			return f.lookup(*held, node.Ident[1:]...)
		}
	case *parse.ChainNode:
		return f.lookup(f.operand(node.Node), node.Field...)
	case *parse.PipeNode:
		return f.pipe(node)
	case *parse.StringNode:
		// It may be a template for tpl, or a piece of one.
		if name, added := f.addText(node.Text); added {
			f.include(name, root)
			f.lost = f.lost || strings.Contains(node.Text, "%") && strings.Contains(node.Text, "Values")
		}
		return value{words: []string{node.Text}}
	}
	return computed
}

// valuesMethods are those of Helm's type for .Values.
var valuesMethods = []string{"AsMap", "YAML", "Table", "PathValue", "Encode"}

func (f frame) lookup(v value, keys ...string) value {
	for _, key := range keys {
		if slices.Contains(valuesMethods, key) {
			return f.consume(v)
		}
		v = v.field(key)
	}
	f.note(v, Use{})
	return v
}

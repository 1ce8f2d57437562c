package reads

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// call follows a function. One that is not known here reads all of its arguments.
func (f frame) call(name string, args []value, command *parse.CommandNode) value {
	name = strings.ToLower(strings.TrimPrefix(name, "must"))
	if len(args) == 0 {
		return computed
	}
	for _, family := range []func(string, []value, *parse.CommandNode) (value, bool){f.logic, f.access, f.build, f.run} {
		if result, known := family(name, args, command); known {
			return result
		}
	}
	return f.consume(args...)
}

// logic follows the functions that test their arguments, or choose among them.
func (f frame) logic(name string, args []value, command *parse.CommandNode) (value, bool) {
	last := args[len(args)-1].tested()
	switch name {
	case "not", "empty":
		return value{opaque: true, when: last.unless, unless: last.when}, true
	case "and":
		// Each argument matters only where the others hold.
		for i, arg := range args {
			others := junction(true, slices.Delete(slices.Clone(args), i, i+1))
			f.block(others.when).note(arg, Use{})
		}
		return junction(true, args), true
	case "or":
		return junction(false, args), true
	case "eq":
		return f.compare(args), true
	case "ne":
		equal := f.compare(args)
		return value{opaque: true, unless: equal.when}, true
	case "default":
		if _, one := last.only(); one && len(args) == 2 {
			f.note(last, Use{Fallback: truthy(command.Args[1])})
		}
		return union(args...), true
	case "coalesce":
		return union(args...), true
	case "required":
		return last, true
	case "ternary":
		f.block(last.when).note(args[0], Use{})
		f.block(last.unless).note(args[len(args)/2], Use{})
		return union(args[:len(args)-1]...), true
	case "kindis", "typeis", "kindof", "typeof":
		return computed, true
	}
	return value{}, false
}

// truthy returns the value of a constant that is true or a positive whole number, and otherwise nil.
func truthy(node parse.Node) any {
	switch node := node.(type) {
	case *parse.BoolNode:
		if node.True {
			return true
		}
	case *parse.NumberNode:
		if node.IsInt && node.Int64 > 0 {
			return int(node.Int64)
		}
	}
	return nil
}

// junction is `and` or `or`. Where one argument is enough to decide it, the first stands for them all.
func junction(and bool, args []value) value {
	result := union(args...)
	for _, arg := range args {
		arg = arg.tested()
		if and || len(result.when) == 0 {
			result.when = slices.Concat(result.when, arg.when)
		}
		if !and || len(result.unless) == 0 {
			result.unless = slices.Concat(result.unless, arg.unless)
		}
	}
	return result
}

func (f frame) compare(args []value) value {
	result := computed
	for _, subject := range args {
		p, ok := subject.only()
		for _, other := range args {
			if words, constant := other.constants(); ok && constant && words[0] != "" {
				f.note(subject, Use{Words: words})
				result.when = []Condition{{Path: p, Word: words[0]}}
			}
		}
	}
	return result
}

// access follows the functions that take a part of a mapping or a list.
func (f frame) access(name string, args []value, command *parse.CommandNode) (value, bool) {
	subject, last := args[0], len(args)-1
	switch {
	case name == "index" && len(command.Args) == 3 && len(args) == 2 && command.Args[2].Type() == parse.NodeNumber:
		position, _ := strconv.Atoi(command.Args[2].String()) // any other number fails in Helm
		return f.item(subject, position), true
	case name == "index", name == "get":
		return f.index(subject, args[1:]), true
	case name == "haskey":
		f.index(subject, args[1:])
		return computed, true
	case name == "dig" && last >= 2:
		return union(f.index(args[last], args[:last-1]), args[last-1]), true
	case name == "first":
		return f.item(subject, 0), true
	case name == "last":
		return f.item(subject, len(subject.items)-1), true
	case name == "deepcopy", name == "omit", name == "pick", name == "unset":
		f.consume(args[1:]...)
		return subject, true
	}
	return value{}, false
}

func (f frame) item(list value, position int) value {
	if position < 0 || position >= len(list.items) || len(list.paths) > 0 {
		return f.index(list, []value{computed})
	}
	return list.items[position]
}

func (f frame) index(v value, keys []value) value {
	for _, key := range keys {
		words, constant := key.constants()
		if !constant {
			f.consume(key)
			f.note(v, Use{Whole: true})
			words = []string{anyKey}
		}
		var found value
		for _, word := range words {
			found = union(found, v.field(word))
		}
		v = found
	}
	f.note(v, Use{})
	return v
}

// build follows the functions that make or change a mapping, a list or a name.
func (f frame) build(name string, args []value, command *parse.CommandNode) (value, bool) {
	switch name {
	case "list", "tuple":
		return value{items: args}, true
	case "dict":
		made := value{fields: map[string]value{}}
		for pair := range slices.Chunk(args, 2) {
			if words, constant := pair[0].constants(); constant && len(words) == 1 {
				made.fields[words[0]] = pair[len(pair)-1]
			} else {
				made.opaque = f.consume(pair...).opaque
			}
		}
		return made, true
	case "set":
		return union(args[0], f.consume(args[1:]...)), true
	case "merge", "mergeoverwrite":
		// The first argument is changed, and may be read later under its own name.
		if len(command.Args) < 2 || !isNew(command.Args[1]) {
			f.consume(args[1:]...)
		}
		return union(args...), true
	case "print":
		return f.join(args), true
	}
	return value{}, false
}

// isNew reports whether an argument is a mapping that nothing else refers to.
func isNew(node parse.Node) bool {
	if pipe, ok := node.(*parse.PipeNode); ok && len(pipe.Decl) == 0 {
		return isNew(pipe.Cmds[len(pipe.Cmds)-1].Args[0])
	}
	function, ok := node.(*parse.IdentifierNode)
	return ok && slices.Contains([]string{"dict", "deepCopy", "mustDeepCopy"}, function.Ident)
}

func (f frame) join(args []value) value {
	var text strings.Builder
	for _, arg := range args {
		words, constant := arg.constants()
		if !constant || len(words) > 1 {
			return f.consume(args...)
		}
		text.WriteString(words[0])
	}
	return value{words: []string{text.String()}}
}

// run follows the functions that run another template.
func (f frame) run(name string, args []value, _ *parse.CommandNode) (value, bool) {
	if len(args) != 2 || name != "include" && name != "tpl" {
		return value{}, false
	}
	f.consume(args[0])
	names, constant := args[0].constants()
	switch {
	case name == "tpl":
		f.tpl = f.tpl || !constant
		names = f.texts
	case !constant:
		names = slices.Sorted(maps.Keys(f.trees))
	}
	for _, name := range names {
		if constant || f.active[name] == 0 {
			f.include(name, args[1])
		}
	}
	return computed, true
}

package spec

import (
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"go.yaml.in/yaml/v3"
)

// conditionCostLimit is the limit that Kubernetes sets for one expression.
const conditionCostLimit = 1_000_000

// A Condition is a CEL expression on `object`. The zero Condition holds for every object.
type Condition struct {
	text    string
	program cel.Program
}

var conditionEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("object", cel.DynType),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		ext.Strings(), ext.Sets(), ext.Lists(), ext.TwoVarComprehensions(),
	)
})

// NewCondition compiles a CEL expression. Empty text gives the zero Condition.
func NewCondition(text string) (Condition, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Condition{}, nil
	}
	env, err := conditionEnv()
	if err != nil {
		return Condition{}, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		message := strings.TrimSuffix(first.Message, " (in container '')")
		if strings.HasPrefix(message, "undeclared reference") {
			message += "; the only variable is object"
		}
		return Condition{}, fmt.Errorf("bad CEL at column %d of %q: %s", first.Location.Column()+1, text, message)
	}
	if out := ast.OutputType(); !out.IsExactType(cel.BoolType) && !out.IsExactType(cel.DynType) {
		return Condition{}, fmt.Errorf("bad CEL: %q gives %s, not true or false", text, out)
	}
	program, err := env.Program(ast, cel.CostLimit(conditionCostLimit))
	if err != nil {
		return Condition{}, fmt.Errorf("bad CEL in %q: %w", text, err)
	}
	return Condition{text, program}, nil
}

// Holds evaluates the condition. An error, such as "no such key: status", means that it does not hold
// for the object as it is now, and says why.
func (c Condition) Holds(object map[string]any) (bool, error) {
	if c.program == nil {
		return true, nil
	}
	result, _, err := c.program.Eval(map[string]any{"object": object})
	if err != nil {
		return false, err
	}
	holds, ok := result.Value().(bool)
	if !ok {
		return false, fmt.Errorf("the condition gives %s, not true or false", result.Type().TypeName())
	}
	return holds, nil
}

// String returns the expression.
func (c Condition) String() string { return c.text }

// Equal reports whether both conditions have the same expression.
func (c Condition) Equal(other Condition) bool { return c.text == other.text }

// MarshalText returns the expression.
func (c Condition) MarshalText() ([]byte, error) { return []byte(c.text), nil }

// UnmarshalText compiles an expression.
func (c *Condition) UnmarshalText(text []byte) (err error) {
	*c, err = NewCondition(string(text))
	return err
}

func (c *Condition) shortForm(*yaml.Node) any { return &c.text }

func (c *Condition) check(at position) error {
	if err := c.UnmarshalText([]byte(c.text)); err != nil {
		return at.errorf("%w", err)
	}
	return nil
}

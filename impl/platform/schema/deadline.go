package schema

import (
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// TimeLimit bounds one compilation or one check. Real schemas need microseconds; a backtracking
// pattern or deeply nested $refs could need years.
const TimeLimit = time.Second

// These bound the compiling of a pattern, which cannot be interrupted and is cubic in the nesting of its groups.
const (
	maxPattern = 10_000
	maxGroups  = 250
)

// backtracking lets a pattern such as ^(a|b)*$ match a long text, which the engine's default does not.
var backtracking = regexp2.OptionMaxBacktrackingStackSize(1 << 22)

// ErrTooSlow is the end of a check that passed TimeLimit.
var ErrTooSlow = fmt.Errorf("the schema takes more than %s to check: simplify its patterns and references", TimeLimit)

// deadline stops the validator, which takes no context, by a panic from a hook on every subschema and pattern.
type deadline struct{ at time.Time }

type timeUp struct{}

func (d *deadline) run(work func() error) (err error) {
	d.at = time.Now().Add(TimeLimit)
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case timeUp{}:
			err = ErrTooSlow
		default:
			panic(cause)
		}
	}()
	return work()
}

func (d *deadline) check() {
	if time.Now().After(d.at) {
		panic(timeUp{})
	}
}

// Validate is the hook that the validator calls for each subschema.
func (d *deadline) Validate(*jsonschema.ValidatorContext, any) { d.check() }

func (d *deadline) vocabulary() *jsonschema.Vocabulary {
	return &jsonschema.Vocabulary{
		URL: "mem:///deadline",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) {
			d.check()
			return d, nil
		},
	}
}

// compilePattern uses an ECMAScript engine because schemas made by zod hold lookaheads, which Go's regexp refuses.
func (d *deadline) compilePattern(expression string) (jsonschema.Regexp, error) {
	d.check()
	if len(expression) > maxPattern || strings.Count(expression, "(") > maxGroups {
		return nil, fmt.Errorf("a pattern may have up to %d bytes and %d groups", maxPattern, maxGroups)
	}
	compiled, err := regexp2.Compile(expression, regexp2.ECMAScript|regexp2.Unicode, backtracking)
	if err != nil {
		// Unicode mode refuses needless escapes such as \-, which hand-written patterns are full of.
		compiled, err = regexp2.Compile(expression, regexp2.ECMAScript, backtracking)
		if err != nil {
			return nil, err
		}
	}
	compiled.MatchTimeout = TimeLimit
	return pattern{compiled, d}, nil
}

type pattern struct {
	*regexp2.Regexp
	deadline *deadline
}

func (p pattern) MatchString(text string) bool {
	p.deadline.check()
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(timeUp{})
	}
	return matched
}

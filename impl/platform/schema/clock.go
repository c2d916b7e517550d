package schema

import (
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// TimeLimit bounds one compilation or one check. Real schemas need microseconds; a backtracking
// pattern or a tower of $refs could need years.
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

// clock stops the validator, which takes no context, by unwinding it from a hook on every subschema and pattern.
type clock struct{ deadline time.Time }

type timeUp struct{}

func (c *clock) run(work func() error) (err error) {
	c.deadline = time.Now().Add(TimeLimit)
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

func (c *clock) check() {
	if time.Now().After(c.deadline) {
		panic(timeUp{})
	}
}

// Validate is the hook that the validator calls for each subschema.
func (c *clock) Validate(*jsonschema.ValidatorContext, any) { c.check() }

func (c *clock) vocabulary() *jsonschema.Vocabulary {
	return &jsonschema.Vocabulary{
		URL: "mem:///clock",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) {
			c.check()
			return c, nil
		},
	}
}

// compilePattern uses an ECMAScript engine because schemas made by zod hold lookaheads, which Go's regexp refuses.
func (c *clock) compilePattern(expression string) (jsonschema.Regexp, error) {
	if c.check(); len(expression) > maxPattern || strings.Count(expression, "(") > maxGroups {
		return nil, fmt.Errorf("a pattern may have up to %d bytes and %d groups", maxPattern, maxGroups)
	}
	compiled, err := regexp2.Compile(expression, regexp2.ECMAScript|regexp2.Unicode, backtracking)
	if err != nil {
		// Unicode mode refuses needless escapes such as \-, which hand-written patterns are full of.
		if compiled, err = regexp2.Compile(expression, regexp2.ECMAScript, backtracking); err != nil {
			return nil, err
		}
	}
	compiled.MatchTimeout = TimeLimit
	return pattern{compiled, c}, nil
}

type pattern struct {
	*regexp2.Regexp
	clock *clock
}

func (p pattern) MatchString(text string) bool {
	p.clock.check()
	matched, err := p.Regexp.MatchString(text)
	if err != nil {
		panic(timeUp{})
	}
	return matched
}

package program

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// The variables that every CLI inherits from the server. No key, token or base URL is among them,
// so nothing in the server's environment can change who is billed.
var (
	inherited = regexp.MustCompile(`^(HOME|PATH|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|(?i:(HTTP|HTTPS|ALL|NO)_PROXY)|` +
		`SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|(AWS|CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CA(INFO|PATH))$`)
	// inheritedWithHome lead to the user's sign-in, so a profile with a HOME of its own does without them.
	inheritedWithHome = regexp.MustCompile(`^(XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$`)
)

// Environment returns a profile's variables together with those that its CLI inherits from the server's.
func Environment(product Product, server []string, profile map[string]string) map[string]string {
	_, ownHome := profile["HOME"]
	values := map[string]string{}
	for _, variable := range server {
		name, value, _ := strings.Cut(variable, "=")
		if product.Inherits(name) && (!ownHome || !product.leadsToSignIn(name)) {
			values[name] = value
		}
	}
	maps.Copy(values, profile)
	return values
}

// Inherits reports whether the CLI takes a variable from the server, on a profile that has no HOME of its own.
func (p Product) Inherits(variable string) bool {
	return inherited.MatchString(variable) || p.Inherited != nil && p.Inherited.MatchString(variable) ||
		p.leadsToSignIn(variable)
}

func (p Product) leadsToSignIn(variable string) bool {
	return variable == p.HomeVariable || inheritedWithHome.MatchString(variable)
}

func environ(values map[string]string) []string {
	env := make([]string, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}

var secretName = regexp.MustCompile(`(?i)KEY|TOKEN$|SECRET|PASS|AUTH|CREDENTIAL`)

// A shorter value is a switch such as "true" and is left in messages, unless its name says otherwise.
const shortestSecret = 8

// newRedactor replaces variables' values by their names, since a CLI or a provider may quote one in an error.
func newRedactor(product Product, sets ...map[string]string) *strings.Replacer {
	names := map[string]string{} // by value
	for _, variables := range sets {
		addSecrets(names, product, variables)
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, value := range slices.SortedFunc(maps.Keys(names), longestFirst) {
		pairs = append(pairs, value, "$"+names[value])
	}
	return strings.NewReplacer(pairs...)
}

// addSecrets enters each value that may be a secret into names, with the name of its variable.
func addSecrets(names map[string]string, product Product, variables map[string]string) {
	for name, value := range variables {
		if address, err := url.Parse(value); err == nil {
			if password, _ := address.User.Password(); password != "" {
				names[password] = name
			}
		}
		harmless := inherited.MatchString(name) || product.leadsToSignIn(name)
		if value != "" && secretName.MatchString(name) || len(value) >= shortestSecret && !harmless {
			names[value] = name
			// The value may be a list of headers, of which an error quotes one word.
			for word := range strings.FieldsSeq(value) {
				if len(word) >= shortestSecret {
					names[word] = name
				}
			}
		}
	}
}

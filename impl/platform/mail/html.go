package mail

import (
	"slices"
	"strings"

	"github.com/inbucket/html2text"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxHTML = 2 << 20 // bytes
	// maxWrapping bounds the work that a small mail can cause: each wrapper has all the text inside it written again.
	maxWrapping = 12
)

var wrappers = []atom.Atom{atom.Blockquote, atom.B, atom.Strong, atom.H1, atom.H2, atom.H3}

// textOf is empty for HTML that cannot be read.
func textOf(source string) string {
	root, err := html.Parse(strings.NewReader(strings.TrimPrefix(source[:min(len(source), maxHTML)], "\ufeff")))
	if err != nil {
		return ""
	}
	unwrap(root, nil)
	text, _ := html2text.FromHTMLNode(root)
	return text
}

// unwrap makes a plain element of each wrapper that is deep inside others of its kind. So a quote stays a quote.
func unwrap(node *html.Node, around []atom.Atom) {
	if slices.Contains(wrappers, node.DataAtom) {
		if len(around) < maxWrapping || !slices.Contains(around, node.DataAtom) {
			around = append(around, node.DataAtom)
		} else {
			node.DataAtom = atom.Div
		}
	}
	for child := range node.ChildNodes() {
		unwrap(child, around)
	}
}

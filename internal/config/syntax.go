package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"yesman/internal/platform/lazy"
)

// This file is the only user of go-toml's parser. Its decoder would be shorter,
// but does not say where a value stands, which both errors and edits need.

// readOutline checks the syntax of text, and leaves names and values unjudged.
func readOutline(text []byte) (outline, error) {
	text = lowerBools(text)
	r := outlineReader{outline: outline{top: block{tables: map[string]table{}}}}
	err := r.read(text)
	if bad, isSyntax := errors.AsType[*unstable.ParserError](err); isSyntax {
		return outline{}, explainSyntax(text, spanOf(r.parser.Range(bad.Highlight)).start, bad.Message)
	}
	if err != nil {
		return outline{}, err
	}
	return r.outline, checkDuplicates(text)
}

// stringOrComment matches the parts of a file in which TOML's signs mean nothing.
const stringOrComment = `(?s:"""(?:\\.?|[^\\])*?(?:"{3,5}|$))|(?s:'''.*?(?:'{3,5}|$))|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*`

// boolOrSkipped finds a true or false after an equals sign. It matches strings
// and comments too, so that the search does not look inside them.
var boolOrSkipped = lazy.Regexp(stringOrComment + `|=[ \t]*(?:[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])\b`)

// lowerBools makes True and FALSE valid TOML, and moves no offset.
func lowerBools(text []byte) []byte {
	return boolOrSkipped().ReplaceAllFunc(text, func(match []byte) []byte {
		if match[0] == '=' {
			return bytes.ToLower(match)
		}
		return match
	})
}

// checkDuplicates leaves TOML's rules on defining a key or table twice to the decoder.
func checkDuplicates(text []byte) error {
	err := toml.Unmarshal(text, new(map[string]any))
	if bad, hasPlace := errors.AsType[*toml.DecodeError](err); hasPlace {
		line, _ := bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		if strings.Contains(message, "already") {
			message += "; a key or a [section] may stand only once, so join the two"
		}
		return fmt.Errorf("line %d: %s", line, message)
	}
	return err
}

type outlineReader struct {
	outline
	parser  unstable.Parser
	table   string // the prefix that the last header gives to keys
	inBlock bool
}

func (r *outlineReader) read(text []byte) error {
	r.parser.Reset(text)
	for r.parser.NextExpression() {
		node := r.parser.Expression()
		if node.Kind == unstable.KeyValue {
			r.addEntry(r.table, node)
			if r.table == "" {
				r.current().end = spanOf(node.Raw).end
			}
		} else if err := r.enterTable(node); err != nil {
			return err
		}
	}
	return r.parser.Error()
}

func (r *outlineReader) enterTable(header *unstable.Node) error {
	name, at := keyOf(header)
	rest, isUnderBlock := strings.CutPrefix(name, blockTable+".")
	switch {
	case header.Kind == unstable.ArrayTable && name == blockTable:
		r.blocks = append(r.blocks, block{span: at, tables: map[string]table{}})
		r.table, r.inBlock = "", true
	case header.Kind == unstable.Table && isSection(rest) && (!isUnderBlock || len(r.blocks) > 0):
		r.table, r.inBlock = rest+".", isUnderBlock
		r.current().tables[rest] = table{span: at}
	default:
		guess, _ := nearest(strings.ToLower(name), headers())
		return faultf(at.start, "unknown section %.80q, or the wrong brackets; did you mean %s?", name, guess)
	}
	return nil
}

func (r *outlineReader) addEntry(prefix string, pair *unstable.Node) {
	name, at := keyOf(pair)
	name = prefix + name
	// The parser gives a list no range of its own, so take all after the equals sign.
	end := spanOf(pair.Raw).end
	start := end - len(bytes.TrimLeft(r.parser.Data()[at.end:end], " \t="))
	if pair.Value().Kind == unstable.InlineTable && isSection(name) {
		r.current().tables[name] = table{span{start, start + 1}, true}
		for inner := pair.Value().Children(); inner.Next(); {
			r.addEntry(name+".", inner.Node())
		}
		return
	}
	found := entry{name, spanOf(pair.Raw), r.valueOf(pair.Value(), span{start, end})}
	for items := pair.Value().Children(); found.kind == unstable.Array && items.Next(); {
		at := spanOf(items.Node().Raw)
		if at.end == 0 {
			at = found.span
		}
		found.items = append(found.items, r.valueOf(items.Node(), at))
	}
	r.current().entries = append(r.current().entries, found)
}

func (r *outlineReader) current() *block {
	if r.inBlock {
		return &r.blocks[len(r.blocks)-1]
	}
	return &r.top
}

func (r *outlineReader) valueOf(node *unstable.Node, at span) value {
	return value{span: at, kind: node.Kind, raw: string(r.parser.Raw(node.Raw)), text: string(node.Data)}
}

func keyOf(node *unstable.Node) (dotted string, last span) {
	var parts []string
	for key := node.Key(); key.Next(); {
		parts = append(parts, string(key.Node().Data))
		last = spanOf(key.Node().Raw)
	}
	return strings.Join(parts, "."), last
}

func spanOf(r unstable.Range) span { return span{int(r.Offset), int(r.Offset + r.Length)} }

func isSection(name string) bool { return slices.Contains(sections, name) }

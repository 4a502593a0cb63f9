package signature

import (
	"bytes"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var symbolNoise = strings.NewReplacer(
	"(anonymous namespace)::", "", "`anonymous namespace'::", "", "`anonymous-namespace'::", "", "{anonymous}::", "",
	"non-virtual thunk to ", "", "virtual thunk to ", "", "decltype(auto) ", "", "[abi:cxx11]", "",
)

// function is the qualified name without what compilers spell differently:
// return type, calling convention, template arguments and parameters.
func (f frame) function() string {
	symbol := f.symbol
	if strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "__Z") {
		mangled, _ := cutField(symbol)
		symbol = demangle.Filter("_"+strings.TrimLeft(mangled, "_"), demangle.NoParams, demangle.NoTemplateParams)
	}
	symbol, _, _ = strings.Cut(withoutTemplateArguments(symbolNoise.Replace(symbol)), "(")
	name := ""
	for word := range strings.FieldsSeq(symbol) {
		if name != "" && (word == "+" || word == "at" || isSourceLocation(word)) {
			break
		}
		name = word
	}
	// MSVC names a lambda `f'::`2'::<lambda_1>::operator(), and GCC a copy of f "f.cold".
	if end := strings.IndexAny(name, "'."); end >= 0 {
		name = name[:end]
	}
	name, _, _ = strings.Cut(name, "::::")
	return strings.TrimLeft(name, "`*&")
}

func isSourceLocation(word string) bool { return strings.ContainsAny(word, `/\.`) }

func withoutTemplateArguments(symbol string) string {
	var out []byte
	depth := 0
	for i := range len(symbol) {
		switch c := symbol[i]; {
		case depth == 0 && (c == '<' || c == '>') && bytes.HasSuffix(out, []byte("operator")):
			return string(out)
		case c == '<':
			depth++
		case c == '>' && depth > 0:
			depth--
		case depth == 0 && c == '(':
			return string(out)
		case depth == 0:
			out = append(out, c)
		}
	}
	return string(out)
}

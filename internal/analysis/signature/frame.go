package signature

import (
	"cmp"
	"strconv"
	"strings"
)

// frame is one line of a native stack. Either part may be empty.
type frame struct {
	// symbol is as the compiler spells it, and may be followed by a source location.
	symbol string
	module string
}

// parseFrame reads the frames of LLVM, the sanitizers, gdb, macOS, glibc and DbgHelp:
//
//	#3 0x55d0 ns::f(int) /src/f.cpp:12:3
//	#3 0x55d0 in ns::f(int) (/bin/tool+0x1f)
//	3  tool  0x55d0 ns::f(int) + 52
//	/bin/tool(_ZN2ns1fEi+0x34)[0x55d0]
//	0x7FF6, C:\bin\tool.exe(0x7FF0) + 0x1F byte(s), ns::f() + 0x34 byte(s)
func parseFrame(line string) (frame, bool) {
	switch {
	case strings.HasPrefix(line, "0x") && strings.Contains(line, " byte(s)"):
		return parseDbgHelpFrame(line), true
	case strings.HasSuffix(line, "]") && strings.Contains(line, "[0x") && !strings.Contains(line, " "):
		return parseBacktraceFrame(line), true
	}
	rest, numbered := strings.CutPrefix(line, "#")
	index, rest := cutField(rest)
	if index == "" || strings.Trim(index, "0123456789") != "" {
		return frame{}, false
	}
	var module string
	if !numbered {
		module, rest = cutField(rest)
	}
	if address, after := cutField(rest); strings.HasPrefix(address, "0x") {
		rest = strings.TrimPrefix(after, "in ")
	} else if !numbered || !strings.ContainsAny(rest, "(/") {
		return frame{}, false
	}
	return describedFrame(rest, module), true
}

// describedFrame reads what follows a frame's address.
func describedFrame(text, module string) frame {
	text, _, _ = strings.Cut(text, " (BuildId: ")
	if offset := strings.LastIndex(text, "+0x"); offset >= 0 && strings.HasSuffix(text, ")") {
		if open := strings.LastIndex(" "+text[:offset], " ("); open >= 0 {
			module, text = baseName(text[open+1:offset]), text[:open]
		}
	}
	if strings.HasPrefix(text, "/") || strings.Index(text, `:\`) == 1 {
		path, _, _ := strings.Cut(text, " 0x")
		return frame{module: cmp.Or(module, baseName(path))}
	}
	if plus := strings.LastIndex(text, " + "); plus >= 0 && isFarOffset(text[plus+len(" + "):]) ||
		hasAnyPrefix(text, []string{"??", "<null>", "<unknown", "(<unknown"}) {
		return frame{module: module}
	}
	return frame{symbol: strings.TrimSpace(text), module: module}
}

// isFarOffset reports whether an address lies too far past a symbol to be in
// that function. In a stripped program, it is merely the nearest exported one.
func isFarOffset(offset string) bool {
	const longestFunction = 64 << 10
	n, err := strconv.ParseUint(offset, 0, 64)
	return err == nil && n > longestFunction
}

func parseBacktraceFrame(line string) frame {
	line, _, _ = strings.Cut(line, "[0x")
	path, place, _ := strings.Cut(strings.TrimSuffix(line, ")"), "(")
	symbol, offset, _ := strings.Cut(place, "+")
	if isFarOffset(offset) {
		symbol = ""
	}
	return frame{symbol: symbol, module: baseName(path)}
}

func parseDbgHelpFrame(line string) frame {
	var f frame
	for part := range strings.SplitSeq(line, ", ") {
		if module, _, ok := strings.Cut(part, "(0x"); ok && !strings.HasPrefix(part, "0x") {
			f.module = baseName(module)
		} else if symbol, offset, ok := strings.Cut(part, "() + "); ok && !isFarOffset(firstWord(offset)) {
			f.symbol = symbol
		}
	}
	return f
}

func cutField(s string) (field, rest string) {
	field, rest, _ = strings.Cut(s, " ")
	return field, strings.TrimLeft(rest, " ")
}

func firstWord(line string) string {
	word, _ := cutField(line)
	return word
}

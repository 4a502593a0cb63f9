package signature

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// keyFrames is how many frames identify a crash. Deeper ones vary with the input.
	keyFrames = 3
	// maxFrames is how much of a stack is read: the signal handler, and enough below it.
	maxFrames = 32
)

// frame is one line of a native stack. Either part may be empty.
type frame struct {
	// symbol is as the compiler spells it, and may be followed by a source location.
	symbol string
	module string
}

// stack holds the innermost frame first.
type stack []frame

// readStack returns the first stack in the lines, and how many lines lie up to its end.
func readStack(lines []string) (stack, int) {
	var s stack
	for i, line := range lines {
		f, ok := parseFrame(line)
		if len(s) > 0 && (!ok || strings.HasPrefix(line, "#0 ")) {
			return s, i
		}
		if ok && len(s) < maxFrames {
			s = append(s, f)
		}
	}
	return s, len(lines)
}

// parseFrame reads the frames of LLVM, the sanitizers, gdb and macOS:
//
//	#3 0x55d0 ns::f(int) /src/f.cpp:12:3
//	#3 0x55d0 in ns::f(int) (/bin/tool+0x1f)
//	3  tool  0x55d0 ns::f(int) + 52
//	0x7FF6, C:\bin\tool.exe(0x7FF0) + 0x1F byte(s), ns::f() + 0x34 byte(s)
func parseFrame(line string) (frame, bool) {
	if strings.HasPrefix(line, "0x") && strings.Contains(line, " byte(s)") {
		return parseDbgHelpFrame(line), true
	}
	rest, numbered := strings.CutPrefix(line, "#")
	index, rest := cutField(rest)
	if index == "" || strings.Trim(index, "0123456789") != "" {
		return frame{}, false
	}
	var f frame
	if !numbered {
		f.module, rest = cutField(rest)
	}
	if address, after := cutField(rest); strings.HasPrefix(address, "0x") {
		rest = strings.TrimPrefix(after, "in ")
	} else if !numbered || !strings.ContainsAny(rest, "(/") {
		return frame{}, false
	}
	rest, _, _ = strings.Cut(rest, " (BuildId: ")
	if offset := strings.LastIndex(rest, "+0x"); offset >= 0 && strings.HasSuffix(rest, ")") {
		if open := strings.LastIndex(" "+rest[:offset], " ("); open >= 0 {
			f.module, rest = baseName(rest[open+1:offset]), rest[:open]
		}
	}
	if !hasAnyPrefix(rest, []string{"??", "<null>", "<unknown", "(<unknown", "/"}) {
		f.symbol = strings.TrimSpace(rest)
	}
	return f, true
}

func parseDbgHelpFrame(line string) frame {
	var f frame
	for part := range strings.SplitSeq(line, ", ") {
		if module, _, ok := strings.Cut(part, "(0x"); ok && !strings.HasPrefix(part, "0x") {
			f.module = baseName(module)
		} else if symbol, _, ok := strings.Cut(part, "() + 0x"); ok {
			f.symbol = symbol
		}
	}
	return f
}

func cutField(s string) (field, rest string) {
	field, rest, _ = strings.Cut(s, " ")
	return field, strings.TrimLeft(rest, " ")
}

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
		case depth == 0 && (c == '<' || c == '>') && strings.HasSuffix(string(out), "operator"):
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

// reporters run after the fault, to report it.
var reporters = []string{
	"PrintStackTrace", "RunSignalHandlers", "SignalHandler", "CleanupOnSignal", "HandleAbort", "HandleCrash",
	"UnhandledExceptionFilter", "KiUserExceptionDispatcher", "__restore_rt", "_sigtramp", "__kernel_rt_sigreturn",
	"llvm_unreachable_internal", "report_fatal_error", "__assert_fail", "__assert_rtn", "_wassert",
}

var systemModules = []string{
	"libc.", "libc-", "libc++", "libstdc++", "libgcc", "libpthread", "libthr", "libsystem_", "libdyld", "dyld", "ld-",
	"linux-vdso", "[vdso]", "libasan", "libtsan", "libclang_rt", "clang_rt", "ntdll", "kernel32", "kernelbase",
	"ucrtbase", "vcruntime", "msvc",
}

// systemFunctions belong to the C library, which each system builds in its own way.
var systemFunctions = strings.Fields(`abort raise gsignal kill killpg pthread_kill malloc calloc realloc free cfree new
	delete malloc_printerr memcpy memmove memset memcmp strlen strcmp main start start_thread thread_start clone clone3
	invoke_main mainCRTStartup BaseThreadInitThunk RtlUserThreadStart`)

// helperPrefixes begin the names of code that every caller shares, and that only some builds inline.
var helperPrefixes = []string{
	"_", "std::", "llvm::cast", "llvm::dyn_cast", "llvm::isa", "llvm::CastInfo", "llvm::CastIsPossible",
	"llvm::SmallVector", "llvm::ArrayRef", "llvm::DenseMap", "llvm::StringRef", "llvm::PointerIntPair", "llvm::function_ref",
}

func isHelper(function string) bool {
	// CPython's own functions begin with an underscore too.
	return hasAnyPrefix(function, helperPrefixes) && !strings.HasPrefix(function, "_Py") ||
		slices.Contains(systemFunctions, function)
}

// own returns the frames of the program itself, below those that report the fault.
func (s stack) own() stack {
	var own stack
	for _, f := range s {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.symbol, "(anonymous namespace)"), "(")
		if containsAny(name, reporters) {
			own = own[:0]
		} else if !hasAnyPrefix(strings.ToLower(f.module), systemModules) {
			own = append(own, f)
		}
	}
	return own
}

// culprits names the innermost functions of the program itself. It returns
// none for a stack without symbols, in which the few names that do appear are
// merely the nearest exported ones.
func (s stack) culprits() []string {
	var names []string
	unnamed := 0
	for _, f := range s.own() {
		if name := f.function(); name == "" {
			unnamed++
		} else if !isHelper(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
		if len(names) == keyFrames || unnamed == keyFrames {
			break
		}
	}
	if unnamed >= len(names) {
		return nil
	}
	return names
}

// shortName keeps the class and method of a qualified name.
func shortName(function, separator string) string {
	parts := strings.Split(function, separator)
	return strings.Join(parts[max(0, len(parts)-2):], separator)
}

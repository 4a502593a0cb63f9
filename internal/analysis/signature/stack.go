package signature

import (
	"slices"
	"strings"

	"flakeboard/internal/text/plain"
)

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
	"llvm::SmallVector", "llvm::ArrayRef", "llvm::DenseMap", "llvm::StringRef", "llvm::PointerIntPair",
	"llvm::function_ref",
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
		if plain.ContainsAny(name, reporters...) {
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

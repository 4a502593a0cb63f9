package results_test

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"flakeboard/internal/format/results"
)

// shuffledLitLog has its tests in another order for each seed, which is the worst case for looking names up.
func shuffledLitLog(seed uint64) string {
	const tests = 100_000
	var log strings.Builder
	log.WriteString(litHeader(tests))
	for i, test := range rand.New(rand.NewPCG(seed, 0)).Perm(tests) {
		fmt.Fprintf(&log, "PASS: LLVM :: CodeGen/Target%d/vector-shuffle-%d.ll (%d of %d)\n", test%40, test, i+1, tests)
	}
	return log.String() + litCounts(tests, fmt.Sprint("Passed: ", tests))
}

func junitReport(tests int) string {
	var report strings.Builder
	report.WriteString(`<?xml version="1.0"?><testsuites><testsuite name="all">` + "\n")
	for i := range tests {
		fmt.Fprintf(&report, `  <testcase classname="org.example.shop.Cart%dTest" name="addsAnItem%d" time="0.012"`, i/20, i)
		if i%500 == 0 {
			report.WriteString(`><failure message="3 left">` + strings.Repeat("\tat org.example.shop.Cart.add(Cart.java:12)\n", 20) + "</failure></testcase>\n")
		} else {
			report.WriteString("/>\n")
		}
	}
	return report.String() + "</testsuite></testsuites>\n"
}

// benchmarkRead reads texts in turn, with a reader that has seen their names.
func benchmarkRead(texts ...string) func(*testing.B) {
	return func(b *testing.B) {
		reader, turn := results.NewReader(), 0
		readNext := func() {
			if _, err := reader.Read(strings.NewReader(texts[turn%len(texts)])); err != nil {
				b.Fatal(err)
			}
			turn++
		}
		readNext()
		b.SetBytes(int64(len(texts[0])))
		b.ReportAllocs()
		for b.Loop() {
			readNext()
		}
	}
}

func BenchmarkLit(b *testing.B) {
	log := shuffledLitLog(1)
	b.Run("count lines", func(b *testing.B) {
		b.SetBytes(int64(len(log)))
		for b.Loop() {
			lines := 0
			for scanner := bufio.NewScanner(strings.NewReader(log)); scanner.Scan(); {
				lines++
			}
		}
	})
	b.Run("same order", benchmarkRead(log))
	b.Run("shuffled", benchmarkRead(log, shuffledLitLog(2), shuffledLitLog(3)))
	b.Run("after a build", benchmarkRead(strings.Repeat("[1234/9000] Building CXX object lib/Target/CMakeFiles/Target.dir/Lowering.cpp.o\n", 100_000)+litFailing("x\n")))
}

func BenchmarkJUnit(b *testing.B) {
	report := junitReport(100_000)
	b.Run("encoding/xml", func(b *testing.B) {
		b.SetBytes(int64(len(report)))
		for b.Loop() {
			decoder := xml.NewDecoder(strings.NewReader(report))
			for _, err := decoder.RawToken(); err == nil; {
				_, err = decoder.RawToken()
			}
		}
	})
	b.Run("large", benchmarkRead(report))
	b.Run("small", benchmarkRead(junitReport(10)))
}

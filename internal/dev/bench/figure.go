package main

import (
	"fmt"
	"time"
)

const (
	kilobyte = 1e3
	megabyte = 1e6
	mebibyte = 1 << 20
)

func printFigure(verdict, what, figure, target string) {
	fmt.Printf("  %-7s %-44s %14s   %s\n", verdict, what, figure, target)
}

func judge(what, figure, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	printFigure(verdict, what, figure, target)
}

// atMost prints a figure and its limit, both in the given format.
func atMost(what, format string, figure, limit float64) {
	judge(what, fmt.Sprintf(format, figure), "at most "+fmt.Sprintf(format, limit), figure <= limit)
}

func atLeast(what, format string, figure, limit float64) {
	judge(what, fmt.Sprintf(format, figure), "at least "+fmt.Sprintf(format, limit), figure >= limit)
}

// linear judges what ten times the input cost.
func linear(what string, before, after usage) {
	const most = 12
	atMost(what+", CPU", "%.1f×", ratio(after.CPU, before.CPU), most)
	if before.Memory > 0 {
		atMost(what+", memory", "%.1f×", ratio(after.Memory, before.Memory), most)
	}
}

func notMeasured(what, why string) { printFigure("-", what, "not measured", why) }

// note prints what a figure rests on.
func note(format string, args ...any) { fmt.Printf("          "+format+"\n", args...) }

func ratio[N time.Duration | int64](a, b N) float64 { return float64(a) / float64(b) }

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func (b *bench) newMessages(dir string) {
	var usages []usage
	for _, builds := range []int{400, 4000} {
		site := filepath.Join(dir, strconv.Itoa(builds))
		writeConfig(site, "type = 'files'\npaths = ['history.csv']")
		writeFile(filepath.Join(site, "history.csv"), everNewMessages(builds))
		usages = append(usages, b.fastest(site, []string{b.binary, "build"}, storeFile, siteFolder))
		note("%d builds: %v", builds, usages[len(usages)-1])
		b.expectBuilds(site, builds)
		files, _ := contentsOf(site, siteFolder)
		atMost(fmt.Sprint("files in the site of ", builds, " builds"), "%.0f", float64(files), 1000)
	}
	linear("10× builds: build", usages[0], usages[1])
}

// everNewMessages has a build every two hours, in which each test fails three times in ten. What
// differs in a message is words, which no rule for numbers, addresses or paths can take out.
func everNewMessages(builds int) string {
	const tests, failureRate = 10, 0.3
	random := rand.New(rand.NewPCG(1, 0))
	word := func() string {
		letters := make([]byte, 4+random.IntN(5))
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		return string(letters)
	}
	var csv strings.Builder
	csv.WriteString("test,builder,build,time,status,output\n")
	for build := range builds {
		start := time.Date(2025, time.January, 1, 2*build, 0, 0, 0, time.UTC).Format(time.RFC3339)
		for test := range tests {
			result := "pass,"
			if random.Float64() < failureRate {
				result = "fail,error: " + word() + " " + word() + " " + word()
			}
			fmt.Fprintf(&csv, "suite.case_%d,linux,%d,%s,%s\n", test, build, start, result)
		}
	}
	return csv.String()
}

package main

import (
	"strings"
	"testing"
)

func TestPlatformsWithoutOSOrArchHaveNamesAndTheirFormerPagesLeadOn(t *testing.T) {
	t.Parallel()
	site := newTestSite(t, resultsSite+"[[platform]]\nbuilders = [\"lab-*\"]\nname = \"The lab\"\n")
	for _, builder := range []string{"e2e-aws-serial", "e2e-aws-upgrade", "lab-linux-arm64", "unit-tests-openmp"} {
		site.write("results/"+builder+"/1/junit.xml", junitOf("a"))
	}
	site.write("content/lab.md", "# Lab\n\n```table\ndata = \"builders\"\nplatform = \"linux-arm64\"\n```\n")
	site.want(0, "build")
	site.wantRows("builds", "builder platform",
		"e2e-aws-serial aws", "e2e-aws-upgrade aws", "lab-linux-arm64 The lab", "unit-tests-openmp openmp")
	wantAll(t, site.read("public/platforms/unknown-unknown.md"), "the list of platforms")
	wantAll(t, site.read("public/platforms/linux-arm64.md"), "[The lab](")
	wantAll(t, site.read("public/badges/platforms/unknown-unknown.svg"), "<svg")
	wantAll(t, site.read("public/lab.md"), "lab-linux-arm64")
	site.remove("public/platforms/unknown-unknown.html")
	if strings.Contains(site.pagesText(), "unknown-unknown") {
		t.Error("a page says unknown-unknown")
	}
}

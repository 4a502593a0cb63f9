package results_test

import (
	"fmt"
	"testing"
)

func TestCTRFNamesLeaveOutTheCheckoutFolder(t *testing.T) {
	for _, checkout := range []string{"/", "/ci/worker-7/", `C:\ci\`} {
		report := fmt.Sprintf(`{"reportFormat":"CTRF","results":{"tests":[{"name":"opens","status":"failed","filePath":%q},
			{"name":"opens","status":"passed","filePath":%q}]}}`, checkout+"cart/a.js", checkout+"carts/a.js")
		if got, want := summary(read(report)), "ctrf named {2 1 0 0}; fail opens [file=cart/a.js]"; got != want {
			t.Errorf("%s: got %q, want %q", checkout, got, want)
		}
	}
}

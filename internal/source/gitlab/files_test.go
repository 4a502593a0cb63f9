package gitlab

import (
	"bytes"
	"compress/gzip"
	"testing"
)

const stampedTrace = "2026-03-04T10:00:00.123456Z 00O section_start:17:step_script[collapsed=true]\r\x1b[0KRunning\n" +
	"2026-03-04T10:00:00.123456Z 0aO --- FAIL: \r\n2026-03-04T10:00:00.123456Z 0aE warning\n2026-03-04T10:00:00.123456Z 0aO+TestPay\n"

func TestPlainLogJoinsTheLinesOfEachStream(t *testing.T) {
	if got, want := string(plainLog([]byte(stampedTrace))), "Running\n--- FAIL: TestPay\nwarning\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func twoReports() []byte {
	var packed bytes.Buffer
	for range 2 {
		member := gzip.NewWriter(&packed)
		_, _ = member.Write([]byte("<testsuite/>"))
		_ = member.Close()
	}
	return packed.Bytes()
}

func TestReportFilesSplitsGzipAndRefusesOtherReplies(t *testing.T) {
	whole := twoReports()
	if files := reportFiles(whole); len(files) != 2 || !bytes.Equal(files[1].Content, whole[len(whole)/2:]) {
		t.Errorf("got %q, want the two members", files)
	}
	for _, body := range []string{"", "{}", "<html>Sign in</html>", "PK\x03\x04cut", string(whole[:len(whole)-3])} {
		if files := reportFiles([]byte(body)); files != nil {
			t.Errorf("%q was accepted", body)
		}
	}
}

func FuzzDownload(f *testing.F) {
	f.Add([]byte(stampedTrace))
	f.Add(twoReports())
	f.Fuzz(func(t *testing.T, body []byte) {
		size := 0
		for _, file := range reportFiles(body) {
			size += len(file.Content)
		}
		if size > len(body) || len(plainLog(body)) > len(body) {
			t.Error("the download grew")
		}
	})
}

package tracker

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"flakeboard/internal/history"
)

const (
	address = "https://github.com/example/tool/issues/41"
	title   = "[io] vector<int> test hangs"
	body    = "Seen at the café: <eof> & more."

	restIssue = `{"number":41,"title":"` + title + `","body":"` + body + `","state":"open","html_url":"` + address +
		`",` +
		`"url":"https://api.github.com/repos/example/tool/issues/41","user":{"login":"user1"},` +
		`"labels":[{"name":"io"}],"comments":1,"created_at":"2026-03-01T08:00:00Z"}`
	restPull    = `{"number":42,"title":"Stop the hang","pull_request":{},"user":{"login":"user2"}}`
	restComment = `{"issue_url":"https://api.github.com/repos/example/tool/issues/41","user":{"login":"user2"},` +
		`"created_at":"2026-03-02T08:00:00Z","body":"Me too."}`
	pullComment = `{"issue_url":"https://api.github.com/repos/example/tool/issues/42",` +
		`"html_url":"https://github.com/example/tool/pull/42#issuecomment-1","body":"Fine."}`
	ghIssue = `{"author":{"login":"user1"},"body":"` + body +
		`","closedAt":"0001-01-01T00:00:00Z","number":41,"title":"` + title + `","url":"` + address + `",` +
		`"comments":[{"author":{"login":"user2"},"body":"Me too."}]}`
	listMail = "<table>\n<tr><th>Issue</th><td><a href=" + address +
		">41</a></td></tr>\n<tr><th>Summary</th>\n<td>\n" + title + "\n</td></tr>\n</table>\n" +
		"<pre>\n" + body + "\n</pre>\n<img width=\"1\" src=\"http://mail.example.org/pixel\">\n"
	envelopeLine = "From list@example.org Sun Mar  1 08:00:00 2026\n"
	reply        = envelopeLine + "From: user2 <user2@example.org>\nSubject: Re: [example/tool] " + title +
		" (Issue #41)\n\n" +
		"Me too.\n\n-- \nReply to this email directly or view it on GitHub:\n" + address + "#issuecomment-1\n"

	alone     = "41 " + address + " " + title + " | " + body
	commented = alone + " | Me too."
)

var exports = map[string]struct{ text, want string }{
	"REST":           {"[" + restIssue + "," + restPull + "]", alone},
	"REST pages":     {"[" + restComment + "][" + restIssue + "]\n[" + pullComment + "]", commented},
	"slurped pages":  {"[[" + restIssue + "],[],[" + restComment + "]]", commented},
	"search results": {`{"total_count":1,"incomplete_results":false,"items":[` + restIssue + `]}`, alone},
	"comments":       {"[" + restComment + "]", "41 " + address + "  |  | Me too."},
	"no issues":      {"[]\n", ""},
	"gh":             {"[" + ghIssue + "]", commented},
	"JSON Lines":     {restIssue + "\n" + ghIssue + "\n", commented},
	"GitLab": {
		`[{"id":9000001,"iid":41,"title":"` + title + `","description":"` + body + `","web_url":"` + address +
			`","author":{"username":"user1"}}]`,
		alone,
	},
	"Bugzilla": {
		`{"bugs": [{"id":41,"summary":"` + title + `","comments":[{"text":"` + body + `"},{"text":"Me too."}]}]}`,
		"41  " + title + " | " + body + " | Me too.",
	},
	"no bugs": {`{"bugs": []}`, ""},
	"CSV": {
		"Open issues\nID;Summary;Description;Link\n9000001;" + title + ";" + body + ";" + address + "\n",
		alone,
	},
	"list mail": {listMail, alone},
	"archived mail": {
		"<tt>\n" + strings.NewReplacer(" ", "&nbsp;", "\n", "<br>\n").Replace(html.EscapeString(listMail)) + "</tt>",
		alone,
	},
	"archive page": {
		"<HTML><H1>[tool-bugs] [Bug 41] New: " + html.EscapeString(
			title,
		) + "</H1>\n<B>user1</B> <I>Sun Mar  1 08:00:00 UTC 2026</I>\n" +
			"<!--beginarticle--><PRE>" + html.EscapeString(
			body,
		) + "</PRE><!--endarticle-->",
		"41  " + title + " | " + body,
	},
	"mbox": {
		envelopeLine + "Subject: Hang\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nIssue 41\n--b\n" +
			"Content-Type: text/html\n" +
			"Content-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString(
			[]byte(listMail),
		) + "\n--b--\n\n" + reply,
		commented,
	},
	"one mail": {
		"From: user1@example.org\nSubject: [tool-dev] =?utf-8?q?caf=C3=A9?=\n\nIt hangs.\n",
		"0  café | It hangs.",
	},
	"thread": {
		title + "\n\n[user1]\n\n" + body + "\n[snip]\n\n[user2]\n\n```\n\n[section]\n```\n",
		"0  " + title + " | " + body + "\n[snip] | ```\n\n[section]\n```",
	},
}

func summary(issues []history.Issue) string {
	var lines []string
	for _, issue := range issues {
		line := fmt.Sprintf("%d %s %s", issue.Number, issue.URL, issue.Title)
		for _, post := range issue.Posts {
			line += " | " + post.Text
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func read(t *testing.T, text string) []history.Issue {
	t.Helper()
	export, err := Read(strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return export.Issues
}

var waysToSave = map[string]func(string) (string, error){
	"as it is": func(text string) (string, error) { return text, nil },
	"Windows":  func(text string) (string, error) { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), nil },
	"no-break": func(text string) (string, error) { return strings.ReplaceAll(text, " ", "\u00a0"), nil },
	"UTF-16": func(text string) (string, error) {
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	},
	"Latin-1": func(text string) (string, error) { return charmap.ISO8859_1.NewEncoder().String(text) },
	"gzip": func(text string) (string, error) {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write([]byte(text))
		err = errors.Join(err, packer.Close())
		return packed.String(), err
	},
}

func TestEveryFormatSavedInEveryWay(t *testing.T) {
	for name, export := range exports {
		for way, save := range waysToSave {
			t.Run(name+"/"+way, func(t *testing.T) {
				saved, err := save(export.text)
				if err != nil {
					t.Fatal(err)
				}
				if got := summary(read(t, saved)); got != export.want {
					t.Errorf("got  %q\nwant %q", got, export.want)
				}
			})
		}
	}
}

func TestMailIsReadInTheCharsetThatItDeclares(t *testing.T) {
	transfers := map[string]func(string) string{
		"8bit":   func(text string) string { return text },
		"base64": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"quoted-printable": func(text string) string {
			return strings.ReplaceAll(fmt.Sprintf(" % X", text), " ", "=")
		},
	}
	texts := map[string]string{
		"koi8-r": "Тест зависает", "windows-1251": "В\u00a0тесте сбой", "iso-2022-jp": "テストが失敗する", "Shift_JIS": "表示が遅い",
		"gb2312": "测试聽失败", "euc-kr": "시험 실패", "iso-8859-2": "Zażółć", "iso-8859-1": "Café", "utf-8": "Café 測試",
	}
	for transfer, encode := range transfers {
		// All in one mailbox, as a list has them.
		var mailbox string
		var want []string
		for label, text := range texts {
			encoding, _ := charset.Lookup(label)
			encoded, err := encoding.NewEncoder().String(text)
			if err != nil {
				t.Fatal(err)
			}
			part := fmt.Sprintf("Content-Type: text/plain; charset=%s\nContent-Transfer-Encoding: %s\n\n%s\n",
				label, transfer, encode(encoded))
			for _, body := range []string{part, "Content-Type: multipart/mixed; boundary=b\n\n--b\n" + part +
				"--b--\n"} {
				number := len(want) + 1
				mailbox += fmt.Sprintf("%sSubject: [Bug %d] =?%s?B?%s?=\n%s\n",
					envelopeLine, number, label, transfers["base64"](encoded), body)
				want = append(want, ordinarySpaces(fmt.Sprintf("%d  %s | %[2]s", number, text)))
			}
		}
		if diff := cmp.Diff(strings.Join(want, "\n"), summary(read(t, mailbox))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", transfer, diff)
		}
	}
}

func TestMailIsReadDespiteItsContentType(t *testing.T) {
	for _, kind := range []string{"text/plain; charset=iso-8859-1", "text/plain; charset=x-unknown",
		"text/plain; charset"} {
		mail := envelopeLine + "Subject: Hang\nContent-Type: " + kind + "\n\nCafé\n"
		if got := summary(read(t, mail)); got != "0  Hang | Café" {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	const cutMail = envelopeLine + "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nIt ha"
	for text, want := range map[string]string{
		"[\n" + restIssue + ",\n" + restIssue[:90]: "line 3: the JSON is cut off",
		"[\n" + restIssue + ",\n" + restIssue:      "line 3: the JSON is cut off",
		`{"number":1,"title":"One","body":7}`:      "line 1: body cannot be a JSON number",
		restIssue + "\n{\"title\":7}":              "line 2: title cannot be a JSON number",

		`{"message":"Rate limited","documentation_url":"https"}`: `GitHub answered "Rate limited"`,
		`{"bugs":[{"id":1}]}`: `line 1: a bug has no "summary"`,
		`{"error":true,"message":"Log in","documentation":"https://bugzilla.example.org"}`: `answered "Log in"`,

		"number,title\n1,One\n2,\"Two\n":           "line 3: a quote is opened",
		"number,title,created\n1,One,03/04/2026\n": "date_order",
		strings.Split(listMail, "</pre>")[0]:       "the mail is cut off",

		cutMail: "the mail at line 2: its text is cut off",
	} {
		export, err := Read(strings.NewReader(text), "")
		if err == nil || !strings.Contains(err.Error(), want) || export.Issues != nil {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestOtherFilesAreNoExports(t *testing.T) {
	for _, text := range []string{
		"", "Notes\n\nSome words.\n", "# settings\n[tracker]\nurl = \"x\"\n", "Building\n[1/9] Linking\n",
		"<html><title>Hi</title></html>",
		"id,title,test,status\n1,One,a,pass\n", `{"Action":"run","Test":"TestA"}`, `{"builds":[{"number":1}]}`,
		`{"name":"tool","bugs":{"url":"https://example.org"}}`,
	} {
		if _, err := Read(strings.NewReader(text), ""); !errors.Is(err, ErrUnknownFormat) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestOneDateSettlesTheOrderOfAll(t *testing.T) {
	issues := read(t, "number,title,created\n1,One,03/04/2026\n2,Two,25/04/2026\n")
	if got := issues[0].Opened.Format("2 January"); got != "3 April" {
		t.Error(got)
	}
}

func TestWhatMustNotBePublishedIsDropped(t *testing.T) {
	issues := read(
		t,
		`{"number":1,"title":"From user1@example.org","url":"javascript:alert(1)","user":"user1@example.org","body":`+
			`"Ask <user2 at example.org> or @user3 about memcpy@GLIBC_2.14.<img\n src=\"http://example.org/pixel\"> `+
			`https://example.org/unsubscribe/abc"}`,
	)
	want := "1  From [address] | Ask [address] or @user3 about memcpy@GLIBC_2.14. [link]"
	if got := summary(issues); got != want || issues[0].Posts[0].Author != "[address]" {
		t.Errorf("got %+v", issues)
	}
}

func TestKeys(t *testing.T) {
	set := NewSet(nil)
	other := strings.NewReplacer("example/tool", "example/other", "03-01", "01-01").Replace(restIssue)
	for _, text := range []string{"number,title\n41,Hang\n", restIssue, other, other, "A  Hang!\n[user1]\n",
		"a hang!\n[user2]\n", "A hang?\n[user1]\n"} {
		set.Add(read(t, text)[0])
	}
	var keys []string
	for _, issue := range set.All() {
		keys = append(keys, issue.Key)
	}
	// Pages are named after keys, so these must never change.
	if got := strings.Join(
		keys,
		" ",
	); got != "41 41-github-com-example-other-09041193 a-hang-863c51c4 a-hang-5d9b9a6c" {
		t.Error(got)
	}
}

func FuzzRead(f *testing.F) {
	for _, export := range exports {
		f.Add(export.text)
	}
	safeKey := regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
	f.Fuzz(func(t *testing.T, text string) {
		export, _ := Read(strings.NewReader(text), "")
		for _, issue := range export.Issues {
			all := summary([]history.Issue{issue})
			if !safeKey.MatchString(issue.Key) || issue.URL != "" && !strings.HasPrefix(issue.URL, "http") ||
				!utf8.ValidString(all) ||
				strings.Contains(all, "\x1b") {
				t.Errorf("unsafe: %+v", issue)
			}
		}
	})
}

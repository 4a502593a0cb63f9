package secret

import (
	"regexp"
	"strings"
	"testing"
)

// filler stands for a token's random part. Whole tokens in this file would alarm secret scanners.
func filler(length int) string { return strings.Repeat("aB3", length)[:length] }

func TestWellKnownShapes(t *testing.T) {
	// Each case is the text before a secret, the secret, and the text after it.
	for _, c := range [][3]string{
		{"using ", "ghp_" + filler(36), " now"},
		{`"line\n`, "ghs_" + filler(36), `"`},
		{"(", "github_pat_11" + filler(70), ")"},
		{"", "glpat-" + filler(20), ""},
		{"id ", "AKIA" + strings.ToUpper(filler(16)), "."},
		{"aws_secret_access_key = ", filler(19) + "/" + filler(20), "\n"},
		{"", "xoxb-123-" + filler(24), ""},
		{"https://hooks.slack.com/services/", "T0/B0/" + filler(24), ""},
		{"?key=", "AIza" + filler(35), "&q=1"},
		{"", "npm_" + filler(36), ""},
		{"jwt ", "eyJ" + filler(20) + ".eyJ" + filler(30) + "." + filler(43), " expired"},
		{"key:\n", "-----BEGIN RSA PRIVATE" + " KEY-----\nProc-Type: 4\n" + filler(64) + "\n-----END RSA PRIVATE KEY-----", "\nnext"},
		{"", "-----BEGIN PRIVATE" + " KEY-----\n" + filler(64) + "\n" + filler(64), "\ncut off"},
		{"> Authorization: Bearer ", "abc.def", "\r\n"},
		{`{"authorization": "Basic `, "dXNlcjpwYXNz", `"}`},
		{"map[Authorization:[token ", "abcdef", "]]"},
		{"https://user1:", "p@ss:word", "@example.org/a@b"},
		{"redis://:", "hunter2", "@localhost:6379"},
		{"git clone https://", filler(40), "@example.org/repo"},
		{"curl -sS -u user1:", "hunter2", " https://example.org"},
		{"env DEPLOY_TOKEN=", "swordfish", " make"},
		{"export PGPASSWORD='", "two words", "'"},
		{"mysql --password=", "hunter", " db"},
		{"login --token ", filler(12), " -v"},
		{`{"client_secret": "`, "swordfish", `", "a": 1}`},
		{`{\"apiKey\":\"`, filler(20), `\"}`},
		{"{'CI_JOB_TOKEN': '", "swordfish", "'}"},
		{"  CODECOV_TOKEN: ", filler(32), ""},
		{"//example.org/:_authToken=", filler(32), ""},
	} {
		if got, want := NewMasker(nil).Mask(c[0]+c[1]+c[2]), c[0]+mark+c[2]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

const ordinaryOutput = `C:\ws\flang\test\Fir\x.fir:12:3: error: expected token: identifier
parser.cpp:40:7: error: no member named 'getNextToken' in 'llvm::Token::Kind'
  Token = Lexer.getNextToken();
  if (Tok.token == tok::l_paren && password==other) key=value;
error: unexpected token: 'static_assert'
# RUN: env ASAN_OPTIONS=detect_leaks=1 PWD=/build opt -passes=licm -debug-pass=Structure BYPASS=true
--- PASS: TestParse1234567890Tokens (0.00s)
PASS: LLVM :: CodeGen/X86/sk-long-file-name-that-goes-on-and-on-and-on-and-on-for-ever.ll (7 of 31)
--- FAIL: TestInvalidToken: token=0x00007ffd5a3c1e40 sort_key=created_at_2024_01_01
KeyError: 'password'
    ask('Password: ', stream=None)
    def login(user, password: str, secret: Optional[str] = None):
GITHUB_TOKEN=*** NPM_TOKEN=${NPM_TOKEN} USE_TOKEN=true
Get "https://example.org:8443/a?mail=user1@example.org": ssh://git@example.org/repo
commit 3f786850e387550fdab836ed7e6dc881de23001b; the Bearer scheme is required
-----BEGIN CERTIFICATE-----
width=3
height=4
depth=5
count=6
  #3 0x55d0c1 in llvm::highlight_globals(llvm::Module&) /src/llvm/lib/IR/Globals.cpp:88:5
`

func TestOrdinaryOutputIsUntouched(t *testing.T) {
	if got := NewMasker(nil).Mask(ordinaryOutput); got != ordinaryOutput {
		t.Errorf("got\n%s", got)
	}
}

func TestAnEnvironmentLosesEveryValue(t *testing.T) {
	got := NewMasker(nil).Mask("env:\n  ANY=private words\n  EMPTY=\n  HOME=/home/user1\n  Other=x\r\n  PATH=/bin\nerror: a=b")
	want := "env:\n  ANY=[masked]\n  EMPTY=\n  HOME=[masked]\n  Other=[masked]\r\n  PATH=[masked]\nerror: a=b"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGivenPatternsAndLiterals(t *testing.T) {
	masker := NewMasker([]*regexp.Regexp{regexp.MustCompile(`corp-\d+`), regexp.MustCompile(`z*`)}, "", "a", "12-open")
	if got, want := masker.Mask("a corp-12-open and 12-open"), "a [masked] and [masked]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongValueIsMaskedToItsEnd(t *testing.T) {
	if got := NewMasker(nil).Mask("DEPLOY_TOKEN=" + strings.Repeat("x", 20_000) + " set"); got != "DEPLOY_TOKEN="+mark+" set" {
		t.Errorf("got %.60q", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add(ordinaryOutput, `A_TOKEN="`)
	f.Fuzz(func(t *testing.T, before, after string) {
		token := "ghp_" + filler(36)
		if got := NewMasker(nil).Mask(before + "    " + token + " " + after); strings.Contains(got, " "+token+" ") {
			t.Errorf("the token survives in %q", got)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	output := strings.Repeat(ordinaryOutput, 4)[:4096]
	b.SetBytes(int64(len(output)))
	masker := NewMasker(nil)
	for b.Loop() {
		masker.Mask(output)
	}
}

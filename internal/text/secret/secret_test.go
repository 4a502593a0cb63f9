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

		{"api_key     = '", "swordfish", "'"},
		{"password\t\t=   ", "swordfish", "\n"},
		{"token      = '", filler(12), "'"},
		{`"accessToken"   :   "`, "swordfish", `",`},
		{"config['password2'] = b'", "swordfish", "'"},
		{":password => '", "swordfish", "'"},
		{`password := "`, "swordfish", `"`},
		{`db_password: str = "`, "swordfish", `"`},
		{"  password: ", "swordfish", "\n  user: a"},
		{"login failed with password: ", "swordfish", ""},
		{"tried password: ", "hunter2", " and gave up"},
		{"with password: ", "swordfish", " user: a"},
		{"X-Api-Key: ", "swordfish", "\r\n"},
		{"Uid=sa;Pwd=", "hunter2;", ""},
		{"- name: DB_PASSWORD\n  value: ", "swordfish", "\n"},
		{`{"name": "API_KEY", "value": "`, "swordfish", `"}`},

		{"dial app:", "hunter2", "@tcp(db:3306)/app"},
		{"amqp://app:", "ab/hunter2", "@mq.example.org/app"},
		{"jdbc:oracle:thin:app/", "hunter2", "@db:1521/x"},
		{"next=https%3A%2F%2Fexample.org%2F%3Ftoken%3D", filler(20), "%26a%3D1"},
		{"https://ci.example.org/1?token=", "hunter22", ""},
		{`http.Header{"X-Api-Key":[]string{"`, "swordfish", `"}}`},
		{"map[X-Api-Key:[", strings.Repeat("a1", 16) + "]]", ""},
		{"[(b'x-api-key', b'", strings.Repeat("a1", 16), "')]"},
		{"Ocp-Apim-Subscription-Key: ", strings.Repeat("a1", 16), ""},
		{`Config { password: Some("`, "swordfish", `") }`},
		{"EnvVar{Name:DB_PASSWORD,Value:", "hunter2,", " next"},
		{"[\"password\"]=>\n  string(9) \"", "swordfish", `"`},
		{"password: |\n  ", "hunter2", "\nuser: a"},
		{"tool --password \\\n  ", "hunter2", " run"},
		{"use **password**: ", "`hunter2`", ""},
		{"assert '", "ghp_" + filler(14) + "..." + filler(4), "' == ''"},

		{"<server><password>", "two words", "</password></server>"},
		{"<ws:Password Type=\"text\">\n  ", "swordfish", "\n</ws:Password>"},
		{"<apiKey><![CDATA[", "sword>fish", "]]></apiKey>"},
		{"&lt;passphrase&gt;", "swordfish", "&lt;/passphrase&gt;"},
		{"<token>", filler(20), "</token>"},
		{`<property name="db.password" value="`, "swordfish", `"/>`},
		{"<name>db.password</name>\n<value>", "swordfish", "</value>"},

		{"mysql -p", "swordfish", " shop"},
		{"+ /usr/bin/mysqldump -h db -P3306 -u root -p'", "hunter2", "' shop"},
		{"Command '['mariadb', '-u', 'root', '-p", "swordfish", "']' failed"},
		{"mysql -u root \\\n  -p", "swordfish", ""},
		{"sshpass -p ", "swordfish", " ssh -p 2222 host"},
		{"docker login example.org -u a -p ", "swordfish", ""},
		{"['redis-cli', '-a', '", "swordfish", "', 'ping']"},
		{"sqlcmd -U sa -P ", "swordfish", " -Q x"},
		{"openssl pkcs12 -passin pass:", "swordfish", ""},
		{"smbclient //a/b -U user1%", "swordfish", ""},
		{"keytool -storepass ", "swordfish", " -list"},
		{"['tool', '--db-password', '", "swordfish", "']"},
		{"echo ", "swordfish", " | docker login -u a --password-stdin"},
		{"CREATE USER a IDENTIFIED BY '", "two words", "';"},
		{"machine example.org login a password ", "swordfish", "\n"},
	} {
		if got, want := NewMasker(nil).Mask(c[0]+c[1]+c[2]), c[0]+Mark+c[2]; got != want {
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

const outputAboutSecrets = `FAILED tests/test_password.py::test_password - AssertionError: password: incorrect
test_password: FAILED
--- FAIL: TestResetPassword: timed out
login: wrong password: expected an error; Password: must be 8 characters; secret: not found
could not read password: inappropriate ioctl for device; hash password: bcrypt: too long
failed to get secret: secrets "tls" not found
    self.password = form.password
    password   = getpass()
    User(name: name, password: password)
    private_key: /etc/ssl/key.pem
<password></password> <password>${env.PASSWORD}</password> <token>identifier</token> <key>name</key>
mysql -u root -p shop --port 3306 && mkdir -p build; docker run -p 8080:80 mysql; ssh -p 2222 host
the --password option is required; psql --no-password shop; tool --password --verbose
`

func TestOrdinaryOutputIsUntouched(t *testing.T) {
	const output = ordinaryOutput + outputAboutSecrets
	if got := NewMasker(nil).Mask(output); got != output {
		t.Errorf("got\n%s", got)
	}
}

func TestANameLosesItsSecretAndNoMore(t *testing.T) {
	jwt := "eyJ" + filler(20) + ".eyJ" + filler(30) + "." + filler(43)
	masker := NewMasker([]*regexp.Regexp{regexp.MustCompile(`corp-\d+`)}, "test", "a-long-literal")
	for _, c := range [][3]string{
		{"a.py::test_clone[", "ghp_" + filler(36), "-linux]"},
		{"a.py::test_clone[", "glpat-" + filler(20), "-py312-True]"},
		{"TestAuth/", jwt, "_expired/v2"},
		{"TestAuth/Bearer_", filler(30), "_is_refused"},
		{"test_login[password=", "hunter2", "-en]"},
		{"login(api_key=", filler(12) + "/" + filler(12), ", retries=2)"},
		{"GET /a?token=", filler(24), "&page=2"},
		{"test_url[https://user1:", "hunter2", "@example.org]"},
		{"test_host[", "corp-12", "]"},
		{"test_own[", "a-long-literal", "]"},
	} {
		want := c[0] + Mark + c[2]
		if got := masker.MaskName(c[0] + c[1] + c[2]); got != want || masker.MaskName(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, name := range []string{
		"test_password", "test_login[password=empty]", "test_url[https://user:pass@example.org]",
		"TestLogin/password:_too_short", "Login rejects the password: wrong case", "TestEnv/API_TOKEN=missing",
		"test_secret.py::TestToken::test_api_key[0]", "mysql -port option",
	} {
		if got := masker.MaskName(name); got != name {
			t.Errorf("%q became %q", name, got)
		}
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
	if got := NewMasker(nil).Mask("DEPLOY_TOKEN=" + strings.Repeat("x", 20_000) + " set"); got != "DEPLOY_TOKEN="+Mark+" set" {
		t.Errorf("got %.60q", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add(ordinaryOutput, `A_TOKEN="`)
	f.Add(outputAboutSecrets, `<name>apiKey</name><value><![CDATA[abcd]]></value> -p 'a' --password", "abcd`)
	f.Fuzz(func(t *testing.T, before, after string) {
		token := "ghp_" + filler(36)
		NewMasker(nil).MaskName(before + after)
		if got := NewMasker(nil).Mask(before + "    " + token + " " + after); strings.Contains(got, " "+token+" ") {
			t.Errorf("the token survives in %q", got)
		}
	})
}

func BenchmarkMaskName(b *testing.B) {
	masker := NewMasker(nil)
	for b.Loop() {
		masker.MaskName("LLVM :: Transforms/InstCombine/select-of-symmetric-selects.ll")
	}
}

// BenchmarkMaskRepeats shows a rule whose cost grows faster than its input.
func BenchmarkMaskRepeats(b *testing.B) {
	for _, part := range []string{"password:", "password= ", "mysql ", "</password>", " -", "value=", "=    ", "[0m", "x7KqZp3mVb92LdQwRt5Y "} {
		b.Run(part, func(b *testing.B) {
			output := strings.Repeat(part, 1<<18/len(part))
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				NewMasker(nil).Mask(output)
			}
		})
	}
}

func BenchmarkMask(b *testing.B) {
	output := strings.Repeat(ordinaryOutput, 4)[:4096]
	b.SetBytes(int64(len(output)))
	masker := NewMasker(nil)
	for b.Loop() {
		masker.Mask(output)
	}
}

package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRandomKeysAreMasked(t *testing.T) {
	const small, capitals, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const tries = 2000
	chance := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		alphabet             string
		length, leastPercent int
	}{
		{small + capitals + digits, 20, 90}, {small + capitals + digits, 32, 99}, {small + capitals + digits + "+/", 40, 98},
		{small + capitals + digits + "-_", 64, 98}, {small + digits, 32, 90}, {capitals + digits, 32, 90},
	} {
		masked := 0
		for range tries {
			key := make([]byte, c.length)
			for i := range key {
				key[i] = c.alphabet[chance.IntN(len(c.alphabet))]
			}
			// A few characters at an end of a key may stay, behind a separator.
			if len(NewMasker(nil).Mask("sent "+string(key))) <= len("sent "+Mark)+c.length/4 {
				masked++
			}
		}
		t.Logf("%d of %d keys of %d from %s", masked, tries, c.length, c.alphabet)
		if masked*100 < c.leastPercent*tries {
			t.Errorf("want at least %d%%", c.leastPercent)
		}
	}
}

func TestLongNamesAndHashesStayReadable(t *testing.T) {
	for text := range strings.FieldsSeq(`3f786850e387550fdab836ed7e6dc881de23001b v4.0.0-rc2-15-g4bb945300bf9
		123e4567-e89b-12d3-a456-426614174000 9B2F4C1A-7D3E-4F5A-8C6B-1E2D3F4A5B6C 0x00007ffd5a3c1e40 2001:db8:85a3::8a2e:370:7334
		_ZNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE6appendEPKcm lib.so(_ZN4llvm3sys15PrintStackTraceERNS_11raw_ostreamEi+0x2d)
		_RNvCs1a2B3c4D5eF_7mycrate3foo /nix/store/b6gvzjyb2pg0kjfwrjmg1vfhh54ad73z-glibc/lib C:\Temp\x7KqZp3mVb92LdQwRt5YhN8c\a.txt
		pod/prometheus-operator-7d9f8b6c5d-x2x9z nrf5340dk_nrf5340_cpuapp_ns TestHTTP2ServerTLS13WithIPv6AndX509
		XMLHttpRequestUploadProgressEvent CodeGen/X86/avx512vbmi2vl-intrinsics.ll a.py::test_decode[x7KqZp3mVb92LdQwRt5YhN8c]
		h1:x7KqZp3mVb92LdQwRt5YhN8cx7KqZp3mVb92LdQwRt5= https://example.org/?key=name&sort_key=created_at`) {
		if got := NewMasker(nil).Mask("at " + text); got != "at "+text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestSecretsThatOnlyTheirPlaceGivesAway(t *testing.T) {
	hex := strings.Repeat("0a1b2c3d", 4)
	// Each case is a text with § for the secret, and the secret.
	for _, c := range [][2]string{
		{"GET https://example.org/v1?q=1&key=§&page=2 403", hex},
		{"auth = ('app', '§')", "swordfish"},
		{`HTTPBasicAuth("app", "§")`, "swordfish"},
		{"mvn -Dsonar.login=§ verify", hex},
		{"POST https://chat.example.org/api/webhooks/1234567890/§ 429", hex},
		{"POST https://chat.example.org/hooks/§ 429", hex},
		{"url: /bot123456789:§/sendMessage", hex},
		{"GET /v1/files/§/content", "x7KqZp3mVb92LdQwRt5YhN8c"},
		{"E   assert '§' == 'a'\nE    +  where '§' = settings.SECRET_KEY\n", "k!3v(x@9w$z"},
		{"E    +  and   '§' = getenv('API_TOKEN')", "swordfish"},
		{"\x1b[1mpassword\x1b[0m: §", "swordfish"},
		{"#x1B[33m'password'#x1B[39;49m: '§'", "sword#x1B[0mfish"},
		{"using §.", "ghp_" + filler(10) + `\u001b[0m` + filler(26)},
	} {
		got, want := NewMasker(nil).Mask(strings.ReplaceAll(c[0], "§", c[1])), strings.ReplaceAll(c[0], "§", Mark)
		if got != want || NewMasker(nil).Mask(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	got := NewMasker(nil).Mask("assert '0a1b2c3d0a1b...d0a1b2c3d' == 'a'\n + where '" + hex + "' = app.secret_key")
	if strings.Contains(got, "2c3d") {
		t.Errorf("the shortened secret survives in %q", got)
	}
}

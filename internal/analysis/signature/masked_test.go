package signature

import (
	"testing"

	"flakeboard/internal/history"
)

func TestAMaskedStringIsSignedLikeAnyOtherValue(t *testing.T) {
	key := func(message string) string {
		var kind history.Kind
		return Of("test_upload", kind, "RuntimeError: "+message).Key
	}
	masked := key("upload session '[masked]' has expired")
	if masked != key("upload session 'x7KqZp3mVb92' has expired") {
		t.Error("masking split a signature")
	}
	if masked == key("upload session '[masked]' was refused") {
		t.Error("masking merged two errors")
	}
}

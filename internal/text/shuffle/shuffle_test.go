package shuffle

import "testing"

func TestOptions(t *testing.T) {
	for text, want := range map[string]string{
		"-test.shuffle 17": "-shuffle=17",
		"Note: Randomizing tests' orders with a seed of 17 .": "--gtest_shuffle --gtest_random_seed=17",
		"Using --randomly-seed=17":                            "--randomly-seed=17",
		"Randomized with seed 17":                             "--order rand:17",
		"Tests: 1 failed\nSeed:        -17\n":                 "--randomize --seed=-17",
		"Randomized with seed $(id)":                          "",
		"the seed 17 did not grow":                            "",
	} {
		if got := Options([]byte(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

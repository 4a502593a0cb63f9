package main

import (
	"reflect"
	"testing"
)

func TestCheckUsesTheVariablesOfCIOnlyForAKnownBuilder(t *testing.T) {
	site := gateSite(t, "")
	logs := []string{goLog(gateTests(), map[string]string{"TestDial": gateMessages()["TestDial"]})}
	outside, _ := site.check(logs)
	flagged, _ := site.check(logs, "--builder", "linux", "--branch", "topic")
	overruled, _ := site.check(logs, "--builder", "windows")
	if reflect.DeepEqual(outside, flagged) {
		t.Fatal("the flags must change the answer, or this test shows nothing")
	}
	t.Setenv("GITLAB_CI", "true")
	t.Setenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "topic")
	t.Setenv("CI_JOB_NAME", "test-windows")
	if got, _ := site.check(logs); !reflect.DeepEqual(got, outside) {
		t.Errorf("an unknown job changed the answer: %+v", got)
	}
	t.Setenv("CI_JOB_NAME", "linux")
	if got, _ := site.check(logs); !reflect.DeepEqual(got, flagged) {
		t.Errorf("a known job was not used: %+v", got)
	}
	if got, _ := site.check(logs, "--builder", "windows"); !reflect.DeepEqual(got, overruled) {
		t.Errorf("the flag did not win: %+v", got)
	}
}

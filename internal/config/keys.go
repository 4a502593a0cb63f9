package config

import (
	"maps"
	"slices"
	"strings"
)

// A kind is a sort of table, with the keys that it may have.
type kind struct {
	name string
	keys []string
}

var (
	topKind      = kind{"the top level", strings.Fields("title base_url store output content theme source platform tracker issue failure_output")}
	buildbotKind = kind{"a buildbot source", strings.Fields("type name url builders tags exclude branches try_builders days whole_logs token_env login_env")}
	filesKind    = kind{"a files source", strings.Fields("type name paths layout date_order branches try_builders")}
	issuesKind   = kind{"an issues source", strings.Fields("type name paths date_order")}
	sampleKind   = kind{"a sample source", strings.Fields("type name builders tests days seed branches try_builders")}
	platformKind = kind{"[[platform]]", strings.Fields("builders os arch")}
	trackerKind  = kind{"[tracker]", strings.Fields("url flaky_labels")}
	issueKind    = kind{"[[issue]]", strings.Fields("number title flaky link unlink")}
	outputKind   = kind{"[failure_output]", strings.Fields("publish mask keep_days")}

	kinds = []kind{topKind, buildbotKind, filesKind, issuesKind, sampleKind, platformKind, trackerKind, issueKind, outputKind}
)

// keySynonyms are the words that people try for a key, beyond slips of spelling.
var keySynonyms = map[string]string{
	"dir": "paths", "folder": "paths", "files": "paths", "out": "output", "output_dir": "output",
	"db": "store", "database": "store", "kind": "type", "include": "builders", "labels": "flaky_labels",
	"architecture": "arch", "server": "url", "host": "url", "repo": "url", "id": "number",
	"token": "token_env", "login": "login_env", "user": "login_env", "username": "login_env", "password": "login_env",
}

// allow refuses every key that the kind of table does not have.
func (t table) allow(k kind) {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if slices.Contains(k.keys, key) {
			continue
		}
		homes := homesOf(key)
		switch {
		case slices.Contains(homes, topKind.name):
			t.fail(key, "%s does not belong in %s; move it to the top of the file, above the first [table]", key, k.name)
		case len(homes) > 0:
			t.fail(key, "%s does not belong in %s; it is a key of %s", key, k.name, strings.Join(homes, " or "))
		default:
			t.fail(key, "unknown key %q in %s; %s", key, k.name, suggest(key, k.keys, keySynonyms))
		}
	}
}

func homesOf(key string) []string {
	var homes []string
	for _, k := range kinds {
		if slices.Contains(k.keys, key) {
			homes = append(homes, k.name)
		}
	}
	return homes
}

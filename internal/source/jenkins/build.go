package jenkins

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"

	"flakeboard/internal/format/jenkinsdata"
	"flakeboard/internal/history"
)

const (
	runFields    = "number,url,result,building,inProgress,timestamp,duration,builtOn"
	changeFields = "[items[commitId,timestamp,msg,affectedPaths]]"
	buildFields  = runFields + ",runs[" + runFields + "],changeSet" + changeFields + ",changeSets" + changeFields +
		",actions[remoteUrls,lastBuiltRevision[SHA1,branch[name]],revision[hash,pullHash],parameters[name,value]]"
)

// build is a build as the API lists it. Times are in milliseconds.
type build struct {
	Number     int    `json:"number"`
	URL        string `json:"url"`
	Result     string `json:"result"`
	Building   bool   `json:"building"`
	InProgress bool   `json:"inProgress"`
	Timestamp  int64  `json:"timestamp"`
	Duration   int64  `json:"duration"`
	BuiltOn    string `json:"builtOn"`
	// Runs are the builds of a matrix project's configurations.
	Runs       []build     `json:"runs"`
	ChangeSet  changeSet   `json:"changeSet"`
	ChangeSets []changeSet `json:"changeSets"`
	// Any plugin may add an action, with fields of any type, so each action is decoded alone.
	Actions []json.RawMessage `json:"actions"`
}

type action struct {
	Remotes []string `json:"remoteUrls"`
	Built   struct {
		SHA1   string `json:"SHA1"`
		Branch []struct {
			Name string `json:"name"`
		} `json:"branch"`
	} `json:"lastBuiltRevision"`
	Revision struct {
		Hash     string `json:"hash"`
		PullHash string `json:"pullHash"`
	} `json:"revision"`
	Parameters []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"parameters"`
}

// changeSet holds the new commits of one checkout, oldest first.
type changeSet struct {
	Items []change `json:"items"`
}

type change struct {
	Revision  string   `json:"commitId"`
	Timestamp int64    `json:"timestamp"`
	Subject   string   `json:"msg"`
	Files     []string `json:"affectedPaths"`
}

func (c changeSet) has(revision string) bool {
	return slices.ContainsFunc(c.Items, func(item change) bool { return item.Revision == revision })
}

func (b build) record() jenkinsdata.Build {
	record := jenkinsdata.Build{
		Number: strconv.Itoa(b.Number), Start: time.UnixMilli(b.Timestamp).UTC(), Duration: time.Duration(b.Duration) * time.Millisecond,
		Result: b.Result, Running: b.Building || b.InProgress || b.Result == "", Worker: b.BuiltOn, Parameters: map[string]string{},
	}
	for _, text := range b.Actions {
		var a action
		_ = json.Unmarshal(text, &a) // A field of another type, such as a boolean parameter, is skipped. The rest is decoded.
		record.Revision = cmp.Or(record.Revision, a.Revision.PullHash, a.Revision.Hash)
		for _, parameter := range a.Parameters {
			record.Parameters[parameter.Name] = parameter.Value
		}
		if a.Built.SHA1 != "" {
			checkout := jenkinsdata.Checkout{Remote: cmp.Or(a.Remotes...), Revision: a.Built.SHA1}
			if len(a.Built.Branch) > 0 {
				checkout.Branch = a.Built.Branch[0].Name
			}
			record.Checkouts = append(record.Checkouts, checkout)
		}
	}
	return record
}

// changesOf returns the new commits of the tested repository. A change set does not name its repository, and leaves
// out merge commits, so it may lack the tested revision.
func (b build) changesOf(tested jenkinsdata.Checkout, all []jenkinsdata.Checkout) (changes []change) {
	for _, set := range slices.Concat(b.ChangeSets, []changeSet{b.ChangeSet}) {
		if set.has(tested.Revision) {
			return set.Items
		}
		if len(set.Items) > 0 && !slices.ContainsFunc(all, func(other jenkinsdata.Checkout) bool { return set.has(other.Revision) }) {
			changes = set.Items
		}
	}
	return changes
}

// commits orders the build's new commits, with the tested revision last. Jenkins has no numbers for commits, so a
// position is made of the repository, the build's time and the place in the change set. Repositories then never mix.
func (b build) commits(tested jenkinsdata.Checkout, all []jenkinsdata.Checkout) (commits []history.Commit) {
	const repositoryBits, timeBits, placeBits = 16, 33, 13
	changes := slices.Clone(b.changesOf(tested, all))
	if len(changes) == 0 || tested.Revision == "" {
		return nil
	}
	head := change{Revision: tested.Revision, Timestamp: b.Timestamp}
	if i := slices.IndexFunc(changes, func(c change) bool { return c.Revision == tested.Revision }); i >= 0 {
		head = changes[i]
		changes = slices.Delete(changes, i, i+1)
	}
	changes = append(changes[max(0, len(changes)+1-1<<placeBits):], head)
	repository := int64(crc32.ChecksumIEEE([]byte(strings.TrimSuffix(tested.Remote, ".git"))) % (1 << repositoryBits))
	first := (repository<<timeBits + time.UnixMilli(b.Timestamp).Unix()) << placeBits
	for i, c := range changes {
		if c.Timestamp <= 0 {
			c.Timestamp = b.Timestamp
		}
		commits = append(commits, history.Commit{
			Revision: c.Revision, Position: first + int64(i), Time: time.UnixMilli(c.Timestamp).UTC(),
			Subject: c.Subject, Files: strings.Join(c.Files, "\n"),
		})
	}
	return commits
}

package tracker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"flakeboard/internal/history"
)

func TestAssigneesAndTheReasonForAClosing(t *testing.T) {
	const (
		gitLabCSV = "Issue ID,Title,State,Assignee,Assignee Username,Labels\n"
		jiraCSV   = "Summary,Issue key,Status,Resolution,Assignee\n"
		bugzilla  = `{"bugs":[{"id":1,"summary":"Hang",`
		gitHub    = `{"number":1,"title":"Hang","state":"closed",`
	)
	for _, test := range []struct{ text, want string }{
		{gitHub + `"state_reason":"not_planned","assignee":{"login":"b"},"assignees":[{"login":"b"},{"login":"a"}]}`,
			"closed not_planned [a b]"},
		{gitHub + `"stateReason":"DUPLICATE","assignees":[{"login":"a","name":"User A"}]}`, "closed duplicate [a]"},
		{gitHub + `"stateReason":"COMPLETED","assignee":null,"assignees":[]}`, "closed completed []"},
		{gitHub + `"stateReason":"COMPLETED","labels":["status: duplicate"]}`, "closed duplicate []"},
		{`{"number":1,"title":"Hang","state":"open","state_reason":"reopened","labels":["wontfix"]}`, "open  []"},
		{`[{"iid":1,"title":"Hang","state":"closed","labels":[],"assignees":[{"name":"User A","username":"a"}],` +
			`"_links":{"closed_as_duplicate_of":"https://example.org/api/v4/projects/1/issues/2"}}]`,
			"closed duplicate [a]"},
		{gitLabCSV + `1,Hang,Closed,"User A, User B","a, b",resolution::won't fix`, "closed not_planned [a b]"},
		{jiraCSV + "Hang,IO-1,Resolved,Cannot Reproduce,User A", "closed not_planned [User A]"},
		{jiraCSV + "Hang,IO-1,Closed,Duplicate,Unassigned", "closed duplicate []"},
		{jiraCSV + "Hang,IO-1,Won't Do,,", "closed not_planned []"},
		{jiraCSV + "Hang,IO-1,Shipped,Fixed,", "closed completed []"},
		{jiraCSV + "Hang,IO-1,Open,Unresolved,", "open  []"},
		{"Bug ID,Summary,Status,Resolution,Assignee\n1,Hang,NEW, ---,Nobody; OK to take it", "open  []"},
		{bugzilla + `"status":"RESOLVED","resolution":"WORKSFORME","assigned_to":"a@example.org",` +
			`"assigned_to_detail":{"name":"a@example.org","real_name":"User A"}}]}`, "closed not_planned [User A]"},
		{bugzilla + `"status":"VERIFIED","resolution":"DUPLICATE","assigned_to":"a@example.org"}]}`,
			"closed duplicate [[address]]"},
		{bugzilla + `"status":"VERIFIED","is_open":true,"assigned_to":"nobody@example.org"}]}`, "open  []"},
		{strings.Replace(listMail, "</table>", "<tr><th>Assignees</th><td>a,\n b</td></tr></table>", 1), "  [a b]"},
	} {
		issue := read(t, test.text)[0]
		if got := fmt.Sprintf("%s %s %v", issue.State, issue.StateReason, issue.Assignees); got != test.want {
			t.Errorf("%s\ngot %q, want %q", test.text, got, test.want)
		}
	}
}

func TestAssigneesChangeOnlyWithAnExportThatTellsThem(t *testing.T) {
	set := NewSet(nil)
	for _, step := range []struct{ fields, want string }{
		{`"updatedAt":"2026-03-01"`, ""},
		{`"updatedAt":"2026-03-01","assignees":["a"]`, "a"},
		{`"updatedAt":"2026-03-02"`, "a"},
		{`"updatedAt":"2026-03-03","assignees":[]`, ""},
		{`"updatedAt":"2026-03-01","assignees":["a"]`, ""},
	} {
		set.Add(read(t, `{"number":1,"title":"Hang","state":"open",`+step.fields+`}`)[0])
		if got := strings.Join(set.All()[0].Assignees, " "); got != step.want {
			t.Errorf("after %s: got %q, want %q", step.fields, got, step.want)
		}
	}
}

func TestBugzillaJoinsABugAndItsComments(t *testing.T) {
	issues := read(t, `{"bugs":{"7":{"comments":[
		{"bug_id":7,"count":0,"text":"It hangs.","creator":"a@example.org","creation_time":"2026-03-01T00:00:00Z"},
		{"bug_id":7,"count":1,"text":"Not for the public.","is_private":true},
		{"bug_id":7,"count":2,"text":"Fixed.","creator":"b@example.org","creation_time":"2026-03-05T00:00:00Z"}]}},
		"comments":{}}
		{"faults":[],"bugs":[{"id":7,"summary":"Hang","status":"RESOLVED","resolution":"FIXED","op_sys":"Linux",
		"platform":"All","url":"https://example.org/a/b/issues/9","keywords":["intermittent-failure"],
		"creator":"a@example.org","creator_detail":{"nick":"a"},"creation_time":"2026-03-01T00:00:00Z",
		"last_change_time":"2026-03-06T00:00:00Z","cf_last_resolved":"2026-03-05T00:00:00Z"}]}`)
	want := []history.Issue{{
		Key: "7", Number: 7, Title: "Hang", Labels: []string{"intermittent-failure", "platform:Linux"},
		State: "closed", StateReason: history.Completed, Opened: march(1), Updated: march(6), Closed: march(5),
		Posts: []history.Post{
			{Author: "a", Time: march(1), Text: "It hangs."}, {Author: "[address]", Time: march(5), Text: "Fixed."},
		},
	}}
	if diff := cmp.Diff(want, issues); diff != "" {
		t.Error(diff)
	}
}

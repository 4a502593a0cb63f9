package view

// Order is a sentence that says how the rows of the list are ordered.
func (l List) Order() string {
	switch l.Data {
	case "causes", "flakes", "untracked", "builders", "platforms", "workers", "owners", "quarantine":
		return "The row that cost the most builds is first."
	case "issues", "regressions", "still_failing", "quiet", "outages", "weeks", "quarters", "failures", "builds":
		return "The newest is first."
	case "broken":
		return "The newest break is first. Tests that no longer run are last."
	case "changes":
		return "The newest week is first. Within a week, bad news comes before good news."
	case "reported":
		return "The tests are in order of platform."
	}
	return "The rows are in the same order as in the short list."
}

package flake

// RegressionOf returns the index in Regressions of the break that a failure belongs to.
func (j *Judgement) RegressionOf(failure int) (index int, ok bool) {
	return int(j.findings[failure].evidence), j.Verdict(failure) == VerdictRegression
}

// OutageOf returns the index in Outages of the outage that a failure belongs to.
func (j *Judgement) OutageOf(failure int) (index int, ok bool) {
	return int(j.findings[failure].evidence), j.Verdict(failure) == VerdictInfra
}

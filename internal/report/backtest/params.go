package backtest

// DefaultRefreshes bounds the cost, since each refresh analyses the history again. It is enough to refresh two months
// of history daily, or a year weekly.
const DefaultRefreshes = 60

// EnoughBreaks is how many breaks the gate must have stopped before "it passed none" means much. With 60, a gate that
// passes 1 break in 20 would have been caught 95 times in 100.
const EnoughBreaks = 60

// rerunDelay is how long after a build its rerun is taken to be known. The store has no time for a rerun, and most
// people run a red job again by the next day.
const rerunDelay = day

// Package state works out what is true of each test, once. Pages, exports, search, quarantine and check only select
// from the state and put it into words.
//
// There is one Record for each test on each builder where the test has failed. A test, a platform, a cause, an issue
// and a quarantine entry are each a Set of records. Each question has one home:
//
//	Is it broken?                       broken.go
//	Is it fixed, or only not run?       fixed.go
//	Is it new, worse or better?         news.go
//	Is it a known flake?                known.go
//	What is true of a set of records?   combine.go
//	What happened, and when?            events.go
//
// "Is this the same failure?" is answered by package signature. Every tuned number is in params.go.
package state

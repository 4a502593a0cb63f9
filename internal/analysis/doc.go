// Package analysis has no code of its own. The packages below it are pure functions of a history, and the
// tests here draw small histories as text, to check verdicts and trends together.
package analysis

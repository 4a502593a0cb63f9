package label

const (
	// A label keeps at least 1/leastKeptPart of its limit. With less, "parses dates [2]" would become "…[2]".
	leastKeptPart = 3
	// A cut drops at least 1/leastDroppedPart of the limit. A smaller cut makes a name harder to read, for little room.
	leastDroppedPart = 7
	// longestWord lets a name without separators be cut too. Few real words are longer.
	longestWord = 20
)

package github

// pageSizes are tried in turn. GitHub answers 502 when a page takes it too long, as 100 jobs of a large run may.
var pageSizes = [...]int{100, 30, 10}

// maxKeptLogs is how many bytes of a run's logs stay in memory between finding an uploader and reading the results.
// Any further log is fetched a second time.
const maxKeptLogs = 256 << 20

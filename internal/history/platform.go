package history

// Unknown stands for an os or arch that nothing tells.
const Unknown = "unknown"

// Platform is where a builder runs.
type Platform struct {
	// Name is "os-arch" or, where the input states a platform, that text as given.
	Name string
	// OS and Arch may each be Unknown.
	OS, Arch string
}

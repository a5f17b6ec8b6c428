package config

// These are far above real use. They turn a wrong or generated file into a quick refusal.
const (
	maxFileBytes = 4 << 20
	maxCameras   = 1000
	maxActions   = 2000
	maxZones     = 32 // of a camera
	maxPhrases   = 50 // in one list
	maxNotify    = 100
	maxName      = 200     // characters in a key or a name
	maxText      = 8192    // bytes in a value, with its variables expanded
	maxKeys      = 5000    // in one section; the parser's cost is their square
	maxDepth     = 20      // of nesting
	maxAliased   = 500_000 // values brought in by aliases
)

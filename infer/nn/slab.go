package nn

import "unsafe"

const (
	slabSize = 32 << 20
	hugePage = 2 << 20
	// smallLayer is the size up to which a layer does not start a slab, as a taught model has only such.
	smallLayer = 512 << 10
)

// slab is the unused part of a block of memory for weights. Every pass reads all weights, so
// they lie together, on huge pages where the system has them.
type slab []byte

func carve[T int8 | float32](s *slab, n int) []T {
	size := n * int(unsafe.Sizeof(T(0)))
	if len(*s) < size && size <= smallLayer {
		return make([]T, n)
	}
	if len(*s) < size {
		block := make([]byte, max(size, slabSize)+hugePage)
		*s = block[-uintptr(unsafe.Pointer(&block[0]))%hugePage:]
		adviseHugePages(*s)
	}
	first := (*T)(unsafe.Pointer(&(*s)[0]))
	*s = (*s)[size:]
	return unsafe.Slice(first, n)
}

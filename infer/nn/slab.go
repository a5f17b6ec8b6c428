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
		*s = onHugePages[byte](max(size, slabSize))
	}
	first := (*T)(unsafe.Pointer(&(*s)[0]))
	*s = (*s)[size:]
	return unsafe.Slice(first, n)
}

// onHugePages returns at least n elements that start on a huge page.
func onHugePages[T byte | float32](n int) []T {
	size := int(unsafe.Sizeof(T(0)))
	block := make([]byte, n*size+hugePage)
	block = block[-uintptr(unsafe.Pointer(&block[0]))%hugePage:]
	adviseHugePages(block)
	return unsafe.Slice((*T)(unsafe.Pointer(&block[0])), len(block)/size)
}

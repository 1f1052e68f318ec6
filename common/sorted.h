/*
 * A binary search for the lower bound, which bsearch(3) does not give. It is
 * inline so that the compiler can inline the comparison too.
 */
#ifndef COMMON_SORTED_H
#define COMMON_SORTED_H

#include <stddef.h>

/* Returns the index of the first element not less than the key, or `count`. */
static inline size_t
sorted_position(const void *key, const void *base, size_t count, size_t size,
    int (*compare)(const void *, const void *))
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare((const char *)base + middle * size, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

#endif

/*
 * The hash function of the path and host indexes. It has no secret key, because
 * only the policy decides what is stored.
 */
#ifndef COMMON_POLICY_HASH_H
#define COMMON_POLICY_HASH_H

#include <stdint.h>
#include <string.h>

/* Adds bytes to a hash, eight at a time. */
static inline uint64_t
hash_bytes(uint64_t hash, const void *data, size_t len)
{
	const uint64_t odd = 0x9e3779b97f4a7c15;
	const uint8_t *bytes = data;
	uint64_t word = 0;

	for (; len >= sizeof(word);
	     bytes += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = (hash ^ word) * odd;
		hash ^= hash >> 32;
	}
	for (word = 0; len > 0; len--)
		word = word << 8 | *bytes++;
	hash = (hash ^ word) * odd;
	return hash ^ hash >> 32;
}

#endif

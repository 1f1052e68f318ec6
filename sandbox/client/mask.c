#include <stdlib.h>
#include <string.h>

#include "sandbox/client/mask.h"

static struct secret {
	char *text;
	size_t len;
} * secrets;
static size_t nsecrets;
/*
 * A prefilter: an element is true if some secret's first bytes have that hash.
 */
static bool may_begin_secret[1 << 16];

static uint16_t
prefix_hash(const char text[SECRET_MIN])
{
	uint32_t word;

	memcpy(&word, text, sizeof(word));
	return word * UINT64_C(2654435761) >> 16;
}

void
mask_add(const char *value)
{
	for (size_t len; *value != '\0'; value += len + (value[len] != '\0')) {
		if ((len = strcspn(value, "\r\n")) < SECRET_MIN)
			continue;
		secrets = xreallocarray(secrets, nsecrets + 1,
		    sizeof(*secrets));
		secrets[nsecrets++] =
		    (struct secret){ memcpy(xcalloc(len, 1), value, len), len };
		may_begin_secret[prefix_hash(value)] = true;
	}
}

/*
 * Returns the length of the longest secret at the start of the text. Sets
 * `undecided` if the whole text is the beginning of a longer secret.
 */
static size_t
secret_at(const char *text, size_t size, bool *undecided)
{
	size_t longest = 0;

	for (size_t i = 0; i < nsecrets; i++) {
		const struct secret *s = &secrets[i];

		if (memcmp(text, s->text, MIN(size, s->len)) != 0)
			continue;
		if (s->len > size)
			*undecided = true;
		else
			longest = MAX(longest, s->len);
	}
	return longest;
}

/* Returns how many bytes at the start of the text cannot begin a secret. */
static size_t
plain_span(const char *text, size_t size)
{
	size_t len = nsecrets == 0 ? size : 0;

	while (len + SECRET_MIN <= size &&
	    !may_begin_secret[prefix_hash(&text[len])])
		len++;
	return len;
}

/* Secrets may overlap, so one is looked for at every byte. */
void
mask_write(struct mask *m, FILE *out, const char *data, size_t size)
{
	size_t at = 0;

	m->pending = xreallocarray(m->pending, m->size + size, 1);
	memcpy(&m->pending[m->size], data, size);
	for (m->size += size; at < m->size;) {
		const char *text = &m->pending[at];
		bool undecided = false;
		size_t len;

		if (m->hidden == 0 &&
		    (len = plain_span(text, m->size - at)) > 0) {
			fwrite(text, 1, len, out);
			at += len;
			continue;
		}
		len = secret_at(text, m->size - at, &undecided);
		if (undecided && size > 0)
			break;
		if (len > 0 && m->hidden == 0)
			fputs("***", out);
		m->hidden = MAX(m->hidden, len);
		if (m->hidden > 0)
			m->hidden--;
		else
			putc_unlocked(*text, out);
		at++;
	}
	memmove(m->pending, &m->pending[at], m->size -= at);
}

/* Reads the list of questions, builds queries, and checks their replies. */
#include <arpa/nameser.h>

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "regress/bench/load/load.h"

#define FLAG_RESPONSE  0x8000
#define FLAG_TRUNCATED 0x0200
#define FLAG_RECURSE   0x0100
#define RCODE_MASK     0x000f
/* A compression pointer to the question's name. */
#define ASKED_NAME (0xc000 | NS_HFIXEDSZ)

static bool
parse_line(char *line, struct question *question)
{
	const char *word = strtok(line, " \n");

	*question = (struct question){ 0 };
	if (word == NULL || !name_from_text(&question->name, word))
		return false;
	while ((word = strtok(NULL, " \n")) != NULL) {
		if (question->naddresses == ANSWER_MAX ||
		    !address_from_text(
			&question->addresses[question->naddresses++], word))
			return false;
	}
	return true;
}

/* Each line holds a name and its IPv4 addresses. */
size_t
questions_read(const char *path, struct question **list)
{
	char line[1024];
	size_t count = 0;
	FILE *file;

	if ((file = fopen(path, "r")) == NULL)
		err(1, "%s", path);
	*list = NULL;
	while (fgets(line, sizeof(line), file) != NULL) {
		*list = xreallocarray(*list, ++count, sizeof(**list));
		if (!parse_line(line, &(*list)[count - 1]))
			errx(1, "%s:%zu: not a name and addresses", path,
			    count);
	}
	fclose(file);
	if (count == 0)
		errx(1, "%s: no names", path);
	return count;
}

size_t
question_write(const struct question *question, uint16_t id,
    uint8_t packet[PACKET_MAX])
{
	const uint16_t header[] = { id, FLAG_RECURSE, 1, 0, 0, 0 };
	struct builder out = builder_over(packet, PACKET_MAX);

	for (size_t i = 0; i < nitems(header); i++)
		builder_u16(&out, header[i]);
	builder_copy(&out, question->name.wire, question->name.len);
	builder_u16(&out, ns_t_a);
	builder_u16(&out, ns_c_in);
	return out.used;
}

static bool
next_is(struct cursor *reply, uint16_t expected)
{
	uint16_t value;

	return cursor_u16(reply, &value) && value == expected;
}

/* Reads the name, type and class that begin a question or a record. */
static bool
about(const struct question *question, struct cursor *reply)
{
	struct cursor pointer = *reply;
	struct name name;

	if (next_is(&pointer, ASKED_NAME))
		*reply = pointer;
	else if (!name_read(reply, &name) ||
	    name_compare(&name, &question->name) != 0)
		return false;
	return next_is(reply, ns_t_a) && next_is(reply, ns_c_in);
}

/* The records may come in any order. */
static bool
has_addresses(const struct question *question, struct cursor *reply)
{
	uint8_t bytes[NS_INADDRSZ];
	unsigned seen = 0;

	for (unsigned i = 0; i < question->naddresses; i++) {
		if (!about(question, reply) ||
		    !cursor_skip(reply, NS_INT32SZ) ||
		    !next_is(reply, sizeof(bytes)) ||
		    !cursor_copy(reply, bytes, sizeof(bytes)))
			return false;
		for (unsigned j = 0; j < question->naddresses; j++)
			if (memcmp(question->addresses[j].bytes, bytes,
				sizeof(bytes)) == 0)
				seen |= 1U << j;
	}
	return seen == (1U << question->naddresses) - 1;
}

void
question_check(const struct question *question, struct cursor *reply)
{
	int rcode = question->naddresses > 0 ? ns_r_noerror : ns_r_refused;
	char text[NAME_TEXT_MAX];
	uint16_t flags = 0;

	if (!cursor_u16(reply, &flags) ||
	    (flags & (FLAG_RESPONSE | FLAG_TRUNCATED | RCODE_MASK)) !=
		(FLAG_RESPONSE | rcode) ||
	    !next_is(reply, 1) || !next_is(reply, question->naddresses) ||
	    !cursor_skip(reply, 2 * NS_INT16SZ) || !about(question, reply) ||
	    !has_addresses(question, reply))
		errx(1, "%s: wrong reply, with code %d",
		    name_to_text(&question->name, text), flags & RCODE_MASK);
}

/*
 * Which protocol is it? The readers of TLS and HTTP are strict, so what is sent
 * to them must be all that the most lenient server could take for either.
 */
#include <ctype.h>

#include "flowd/http.h"
#include "flowd/parse.h"
#include "flowd/scan.h"
#include "flowd/tls.h"
#include "proto/flow.h"

/* From change_cipher_spec to heartbeat. A server may skip some of them. */
#define RECORD_FIRST 20
#define RECORD_LAST  24
#define SSL2_HELLO   1
/* Control bytes that a server might skip before a request. */
#define CONTROLS_MAX 4

/* The last two begin the PROXY protocol, after which anything may come. */
static const char *const methods[] = { "GET", "HEAD", "POST", "PUT", "DELETE",
	"CONNECT", "OPTIONS", "TRACE", "PATCH", "PROXY", "QUIT" };

/* Python's server, for one, splits a line at all the spaces of Latin-1. */
static int
is_space(int c)
{
	return isspace(c) || (c >= 0x1c && c <= 0x1f) || c == 0x85 || c == 0xa0;
}

static int
is_separator(int c)
{
	return iscntrl(c) || is_space(c);
}

static int
is_in_word(int c)
{
	return !is_separator(c);
}

static int
is_text(int c)
{
	return !iscntrl(c) || is_space(c);
}

static int
is_in_line(int c)
{
	return c != '\r' && c != '\n';
}

static bool
is_method(struct cursor word)
{
	for (size_t i = 0; i < nitems(methods); i++) {
		if (scan_equals(word, methods[i]))
			return true;
	}
	return false;
}

static size_t
count_controls(struct cursor lead)
{
	size_t count = 0;
	uint8_t byte;

	while (cursor_u8(&lead, &byte))
		count += !is_space(byte);
	return count;
}

/* HTTP/0.9 has no version, and its first line is the whole request. */
static bool
has_target(struct cursor rest)
{
	struct cursor target;

	scan_while(&rest, is_separator);
	target = scan_while(&rest, is_in_word);
	return scan_peek(target) == '/' || scan_contains(target, "://") ||
	    scan_contains(rest, " HTTP");
}

/*
 * A binary protocol may never end a line. Text must, since a server may take
 * any word for a method. `rest` follows the token that begins the line.
 */
static bool
is_binary(struct cursor rest)
{
	if (is_space(scan_peek(rest)))
		return false;
	scan_while(&rest, is_text);
	return cursor_left(&rest) > 0;
}

static enum head_status
read_text(struct cursor stream, bool ended, struct head *head)
{
	struct cursor rest = stream;
	struct cursor lead = scan_while(&rest, is_separator);
	struct cursor line = scan_while(&rest, is_in_line), word;
	bool whole = ended || cursor_left(&rest) > 0;

	if (scan_contains(lead, "\x16\x03"))
		return HEAD_BAD;
	if (scan_contains(line, "HTTP/"))
		return whole ? http_read(stream, head) : HEAD_PARTIAL;
	word = scan_while(&line, is_token);
	if (is_method(word))
		return whole ? HEAD_BAD : HEAD_PARTIAL;
	if (count_controls(lead) > CONTROLS_MAX || is_binary(line))
		return HEAD_OTHER;
	if (!whole)
		return HEAD_PARTIAL;
	scan_while(&line, is_in_word);
	return has_target(line) ? HEAD_BAD : HEAD_OTHER;
}

static enum head_status
read_any(struct cursor stream, bool ended, struct head *head)
{
	struct cursor third = stream;
	int first = scan_peek(stream);

	if (first >= RECORD_FIRST && first <= RECORD_LAST)
		return tls_read(stream, head);
	if (!isascii(first)) {
		if (cursor_left(&stream) < 3)
			return ended ? HEAD_OTHER : HEAD_PARTIAL;
		cursor_skip(&third, 2);
		if (scan_peek(third) == SSL2_HELLO)
			return HEAD_BAD;
	}
	return read_text(stream, ended, head);
}

enum head_status
head_read(struct cursor stream, bool ended, struct head *head)
{
	enum head_status status;

	head->nnames = 0;
	if ((status = read_any(stream, ended, head)) != HEAD_PARTIAL)
		return status;
	if (cursor_left(&stream) >= HEAD_MAX)
		return HEAD_LONG;
	/* Some servers take the end of the stream for the end of the head. */
	return ended ? HEAD_BAD : HEAD_PARTIAL;
}

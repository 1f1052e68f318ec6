/* picket_connect(3): checks a host and its addresses, and connects by TCP. */
#include <errno.h>
#include <netdb.h>
#include <string.h>

#include "libpicket/private.h"
#include "common/path.h"

static bool
names_address(struct decision d)
{
	return d.rule != NULL && d.rule->host != NULL &&
	    d.rule->host->kind == RULE_ADDRESS;
}

/*
 * Decides on one address from getaddrinfo(3). A name's owner chooses its
 * addresses, so the address rules apply to them too, and only such a rule opens
 * a metadata or link-local address. `literal` means that the caller gave this
 * address itself, and it has been authorized already.
 */
static struct decision
decide_address(const struct fence *f, const struct rule *host, bool literal)
{
	struct decision d = fence_decide_host(f, host);

	if (!names_address(d))
		d = (struct decision){ address_is_grantable(&host->address) ?
			    EFFECT_ALLOW :
			    EFFECT_DENY,
			NULL };
	else if (literal)
		d.effect = EFFECT_ALLOW;
	return d;
}

static int
connect_address(const struct picket *p, const struct rule *wanted,
    const struct addrinfo *answer, struct picket_error *error)
{
	char text[INET6_ADDRSTRLEN];
	struct picket_request r = { PICKET_HOST, text, .port = wanted->port };
	union sockaddress to = { 0 };
	struct rule host;
	uint16_t port;
	int fd;

	memcpy(&to, answer->ai_addr, MIN(answer->ai_addrlen, sizeof(to)));
	host.address = address_from_socket(&to, &port);
	request_host(&host, address_to_text(&host.address, text), r.port);
	if (request_authorize(p, &r,
		decide_address(p->fence, &host, wanted->kind == RULE_ADDRESS),
		error) == -1)
		return -1;
	fd = socket(host.address.family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd != -1 &&
	    TEMP_FAILURE_RETRY(connect(fd, &to.sa,
		address_to_socket(&host.address, r.port, &to))) == 0)
		return fd;
	close_quietly(fd);
	return error_io(error, "connect to", text);
}

int
picket_connect(const struct picket *p, const char *host, unsigned port,
    struct picket_error *error)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *answers;
	char text[NAME_TEXT_MAX];
	struct picket_request r = { PICKET_HOST, text, .port = 0 };
	struct rule wanted;
	int fd = -1, failure;

	if (!request_host(&wanted, host, port)) {
		errno = EINVAL;
		return error_io(error, "connect to", host);
	}
	destination_host(&wanted, text);
	r.port = wanted.port;
	/*
	 * Check the name before the look-up, since a DNS query can itself leak
	 * data.
	 */
	if (request_authorize(p, &r, fence_decide_host(p->fence, &wanted),
		error) == -1)
		return -1;
	if ((failure = getaddrinfo(text, NULL, &hints, &answers)) != 0) {
		errno = failure == EAI_SYSTEM ? errno : EHOSTUNREACH;
		return error_set(error, PICKET_ERR_IO, 0,
		    "cannot resolve %s: %s", text, gai_strerror(failure));
	}
	for (struct addrinfo *a = answers; a != NULL && fd == -1;
	     a = a->ai_next)
		fd = connect_address(p, &wanted, a, error);
	freeaddrinfo(answers);
	return fd;
}

/*
 * libunbound picks among forwarders at random, but resolv.conf lists them in
 * order of trust. So each gets a context of its own, and we go down the list
 * when one fails or is slow. A single upstream is listed twice, to make up for
 * a lost packet while the first try still waits.
 *
 * This file replaces the C library's send(), to see libunbound's queries.
 */
#include <sys/mman.h>

#include <arpa/nameser.h>
#include <bsd/sys/queue.h>
#include <event2/event.h>
#include <stdio.h>
#include <stdlib.h>
#include <unbound-event.h>
#include <unbound.h>
#include <unistd.h>

#include "dnsd/resolver/chain.h"
#include "dnsd/resolver/loop.h"
#include "dnsd/resolver/roam.h"
#include "dnsd/resolver/upstream.h"
#include "common/role.h"

#define NEXT_AFTER_MS	 1500
#define GIVE_UP_AFTER_MS 6000
/* How long the list starts past an upstream that was silent. */
#define DETOUR_MS 30000
/* libunbound cannot cancel, so an exchange may outlive its answer. */
#define EXCHANGES_MAX (4 * LOOKUPS_MAX)
/* More at once than one getaddrinfo(3) asks. */
#define BURST 3

static const char options[] =
    "server:\n"
    "	module-config: iterator\n"
    /* The question goes out as we wrote it; the answer keeps its order. */
    "	qname-minimisation: no\n"
    "	rrset-roundrobin: no\n"
    /* Private names are the upstream's to answer. */
    "	unblock-lan-zones: yes\n"
    "	local-zone: test. nodefault\n"
    "	local-zone: invalid. nodefault\n"
    "	local-zone: onion. nodefault\n"
    "	local-zone: home.arpa. nodefault\n"
    "	local-zone: resolver.arpa. nodefault\n"
    "	local-zone: service.arpa. nodefault\n"
    "	outgoing-range: 512\n"
    "	outgoing-num-tcp: 16\n"
    "	outgoing-port-avoid: 0-32767\n"
    /* Wait as long as glibc does, since a late reply is thrown away. */
    "	infra-cache-min-rtt: 5000\n"
    /* Forget timeouts before one dead name makes the server look dead. */
    "	infra-host-ttl: 10\n"
    "	do-ip%d: no\n"
    "forward-zone:\n"
    "	name: .\n"
    "	forward-addr: %s\n"
    /* dnsd has the cache, and it never remembers a failure. */
    "	forward-no-cache: yes\n";

struct exchange {
	LIST_ENTRY(exchange) entry;
	struct question question;
	upstream_fn *done; /* NULL once called */
	void *arg;
	struct event *timer;
	unsigned holds;
	size_t first;
	size_t ntries;
	size_t nfailed;
	bool replied; /* by libunbound */
	struct attempt {
		struct exchange *exchange;
		size_t upstream;
	} tries[UPSTREAMS_MAX];
};

static LIST_HEAD(, exchange) exchanges;
static struct ub_ctx *contexts[UPSTREAMS_MAX];
static size_t ncontexts, nexchanges, detour;
static uint64_t detour_until;
/* The last query on each descriptor. */
static struct {
	bool known;
	uint16_t id;
} sent[UPSTREAM_FILES];

static void try_next(struct exchange *);
static void preview(int);

static struct ub_ctx *
context_for(const struct address *upstream)
{
	struct ub_ctx *ctx = ub_ctx_create_ub_event(loop_for_unbound(preview));
	char text[INET6_ADDRSTRLEN], path[32];
	int fd, error;

	/* Only a file can say forward-no-cache. */
	if (ctx == NULL || (fd = memfd_create("unbound", 0)) == -1 ||
	    dprintf(fd, options, upstream->family == AF_INET ? 6 : 4,
		address_to_text(upstream, text)) < 0)
		fatal("cannot set up libunbound");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if ((error = ub_ctx_debugout(ctx, NULL)) != 0 ||
	    (error = ub_ctx_config(ctx, path)) != 0)
		fatalx("libunbound: %s", ub_strerror(error));
	close(fd);
	/*
	 * Older releases lack these. Since 1.19 an empty reply is believed only
	 * the second time.
	 */
	ub_ctx_set_option(ctx, "outbound-msg-retry:", "2");
	ub_ctx_set_option(ctx, "disable-edns-do:", "yes");
	return ctx;
}

static void
ignore_reply(void *arg, int rcode, void *packet, int len, int security,
    char *why_bogus, int rate_limited)
{
}

void
upstream_init(void)
{
	const struct plan_dns *dns = &self.plan->dns;

	ncontexts = MAX(dns->nupstreams, 2);
	for (size_t i = 0; i < ncontexts; i++)
		contexts[i] = context_for(&dns->upstreams[i % dns->nupstreams]);
}

void
upstream_warm(void)
{
	/* libunbound sets itself up at a first question. This one is local. */
	int error = ub_resolve_event(contexts[0], "localhost", ns_t_a, ns_c_in,
	    NULL, ignore_reply, NULL);

	if (error != 0)
		fatalx("libunbound: %s", ub_strerror(error));
}

static void
release(struct exchange *x)
{
	if (--x->holds > 0)
		return;
	LIST_REMOVE(x, entry);
	event_free(x->timer);
	free(x);
	nexchanges--;
}

static void
conclude(struct exchange *x, const void *packet, size_t size)
{
	upstream_fn *done = x->done;

	x->done = NULL;
	done(x->arg, packet, size);
	event_del(x->timer);
}

/* libunbound will not tell a query's id, so we see it on its way out. */
ssize_t
send(int fd, const void *packet, size_t size, int flags)
{
	struct cursor c = cursor_over(packet, size);

	if (fd >= 0 && fd < UPSTREAM_FILES)
		sent[fd].known = cursor_u16(&c, &sent[fd].id);
	return sendto(fd, packet, size, flags, NULL, 0);
}

/* Only a connected socket uses send(), so the kernel has checked the sender. */
static bool
is_awaited(int fd, struct cursor reply)
{
	uint16_t id;

	return fd < UPSTREAM_FILES && sent[fd].known &&
	    cursor_u16(&reply, &id) && id == sent[fd].id;
}

/* It leads to addresses, or says that there are none. */
static bool
is_whole(const struct chain *chain, const struct msg_answer *answer)
{
	return answer->family != 0 && chain->rcode == ns_r_noerror &&
	    (chain->nfound > 0 || chain->negative_ttl > 0 ||
		(chain->nrecords == 0 && chain->recursive));
}

/*
 * libunbound trims a reply to its first name, and asks again for each alias.
 * That would mend a reply which does not hang together, and lose a whole chain
 * where the upstream answers for listed names only. So both are settled here.
 */
static void
preview(int fd)
{
	static uint8_t packet[UINT16_MAX];
	static struct msg_answer answer;
	struct sockaddr_storage sender;
	socklen_t len = sizeof(sender);
	struct exchange *x;
	struct chain chain;
	ssize_t size;

	size = recvfrom(fd, packet, sizeof(packet), MSG_PEEK | MSG_DONTWAIT,
	    (struct sockaddr *)&sender, &len);
	/* Only a datagram has a sender. */
	if (size <= 0 || len == 0 || !chain_read(&chain, &answer, packet, size))
		return;
	if (!chain.sound && self.plan->mode == MODE_AUDIT)
		return;
	if (chain.sound &&
	    !(is_whole(&chain, &answer) &&
		is_awaited(fd, cursor_over(packet, size))))
		return;
	LIST_FOREACH(x, &exchanges, entry) {
		if (x->done != NULL &&
		    question_compare(&x->question, &chain.question) == 0)
			conclude(x, chain.sound ? packet : NULL, size);
	}
}

static void
on_reply(void *arg, int rcode, void *packet, int len, int security,
    char *why_bogus, int rate_limited)
{
	struct attempt *try = arg;
	struct exchange *x = try->exchange;

	if (!x->replied && rcode == ns_r_noerror) {
		x->replied = true;
		/* It has overtaken one that is still silent. */
		if ((size_t)(try - x->tries) > x->nfailed) {
			detour = try->upstream;
			detour_until = now_ms() + DETOUR_MS;
		}
		if (x->done != NULL)
			conclude(x, packet, len);
	} else if (x->done != NULL) {
		if (++x->nfailed == ncontexts)
			conclude(x, NULL, 0);
		else if (x->ntries < ncontexts)
			try_next(x);
	}
	release(x);
}

static void
try_next(struct exchange *x)
{
	struct attempt *try = &x->tries[x->ntries];
	char text[NAME_TEXT_MAX];

	*try = (struct attempt){ x, (x->first + x->ntries++) % ncontexts };
	role_timer_set(x->timer,
	    x->ntries < ncontexts ? NEXT_AFTER_MS : GIVE_UP_AFTER_MS);
	x->holds++;
	if (ub_resolve_event(contexts[try->upstream],
		name_to_text(&x->question.name, text), x->question.type,
		ns_c_in, try, on_reply, NULL) != 0)
		on_reply(try, ns_r_servfail, NULL, 0, 0, NULL, 0);
}

static void
on_timer(int fd, short what, void *arg)
{
	struct exchange *x = arg;

	if (x->ntries < ncontexts)
		try_next(x);
	else
		conclude(x, NULL, 0);
}

void
upstream_ask(const struct question *q, upstream_fn *done, void *arg)
{
	struct exchange *x;

	if (nexchanges == EXCHANGES_MAX) {
		done(arg, NULL, 0);
		return;
	}
	if (++nexchanges >= BURST)
		roam();
	x = xcalloc(1, sizeof(*x));
	LIST_INSERT_HEAD(&exchanges, x, entry);
	x->question = *q;
	x->done = done;
	x->arg = arg;
	x->timer = role_timer(on_timer, x);
	x->first = now_ms() < detour_until ? detour : 0;
	try_next(x);
}

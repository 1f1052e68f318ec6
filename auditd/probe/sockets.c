/*
 * sock_diag(7) sees only our own network namespace. A container's sockets are
 * in the tables under /proc/PID/net, with the addresses from before NAT, which
 * are also the ones that the firewall and dnsd see.
 */
#include <netinet/tcp.h>

#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/netlink.h"
#include "auditd/probe/processes.h"
#include "auditd/probe/sockets.h"
#include "common/baseline/baseline.h"
#include "common/role.h"

#define NAMESPACES_MAX 256

/* A socket of IPv6 may send IPv4 too. */
static const uint8_t families[] = { AF_INET, AF_INET6 };

static int diag;

static bool
is_any(const struct address *address)
{
	static const uint8_t zeroes[sizeof(address->bytes)];

	return memcmp(address->bytes, zeroes, sizeof(zeroes)) == 0;
}

/* Notes the socket if it can have sent such a packet. */
static bool
consider(struct sender *sender, const struct five_tuple *packet,
    const struct five_tuple *socket, uint32_t inode)
{
	struct address source = address_unmapped(&socket->source);
	struct address destination = address_unmapped(&socket->destination);

	if (socket->source_port != packet->source_port ||
	    (!is_any(&source) &&
		address_compare(&source, &packet->source) != 0))
		return false;
	if (socket->port == 0 ? packet->protocol == IPPROTO_TCP :
				socket->port != packet->port)
		return false;
	if (socket->port != 0 && packet->destination.family != 0 &&
	    address_compare(&destination, &packet->destination) != 0)
		return false;
	sender->count++;
	sender->inode = inode;
	sender->connected = socket->port != 0 && !is_any(&source);
	return true;
}

static void
search_ours(struct sender *sender, const struct five_tuple *packet,
    uint8_t family)
{
	static struct nlbuf replies;
	struct inet_diag_req_v2 request = { .sdiag_family = family,
		.sdiag_protocol = packet->protocol,
		.idiag_states = DIAG_TCP_STATES &
		    ~(1U << TCP_TIME_WAIT | 1U << TCP_LISTEN),
		.id.idiag_sport = htons(packet->source_port) };

	if (netlink_dump(diag, SOCK_DIAG_BY_FAMILY, &request, sizeof(request),
		&replies) != 0)
		return;
	NLBUF_FOREACH(nlh, &replies) {
		const struct inet_diag_msg *d = netlink_header(nlh,
		    SOCK_DIAG_BY_FAMILY, sizeof(*d));
		struct five_tuple socket;

		if (d == NULL)
			continue;
		socket = (struct five_tuple){
			.source = address_from_bytes(family, d->id.idiag_src),
			.destination = address_from_bytes(family,
			    d->id.idiag_dst),
			.source_port = ntohs(d->id.idiag_sport),
			.port = ntohs(d->id.idiag_dport)
		};
		if (consider(sender, packet, &socket, d->idiag_inode))
			netlink_get(netlink_find(nlh, sizeof(*d),
					INET_DIAG_CGROUP_ID),
			    &sender->cgroup, sizeof(sender->cgroup));
	}
}

/* "0100007F:0035": the address in words of our byte order, and the port. */
static struct address
read_end(const char *text, uint8_t family, uint16_t *port)
{
	const char *colon = strchrnul(text, ':');
	uint32_t words[4] = { 0 };

	for (size_t i = 0; i < nitems(words) && colon - text >= 8; i++) {
		char digits[9] = "";

		words[i] = strtoul(memcpy(digits, text, 8), NULL, 16);
		text += 8;
	}
	*port = *colon == ':' ? strtoul(&colon[1], NULL, 16) : 0;
	return address_from_bytes(family, words);
}

static void
search_table(struct sender *sender, const struct msg_find_actor *who, pid_t pid,
    uint8_t family)
{
	char name[16], line[256], near[40], far[40], inode[16];
	FILE *table;

	snprintf(name, sizeof(name), "net/%s%s",
	    who->tuple.protocol == IPPROTO_TCP ? "tcp" : "udp",
	    family == AF_INET ? "" : "6");
	if ((table = proc_open(pid, name)) == NULL)
		return;
	while (now_ms() < who->deadline &&
	    fgets(line, sizeof(line), table) != NULL) {
		struct five_tuple socket;

		if (sscanf(line, "%*s %39s %39s %*s %*s %*s %*s %*s %*s %15s",
			near, far, inode) != 3 ||
		    strcmp(inode, "0") == 0)
			continue;
		socket.source = read_end(near, family, &socket.source_port);
		socket.destination = read_end(far, family, &socket.port);
		sender->foreign |= consider(sender, &who->tuple, &socket,
		    strtoul(inode, NULL, 10));
	}
	fclose(table);
}

static void
search_others(struct sender *sender, const struct msg_find_actor *who)
{
	static struct pids pids;
	ino_t seen[NAMESPACES_MAX] = { 0, proc_namespace(getpid(), "ns/net") };
	size_t nseen = 2;

	pids_list_all(&pids);
	while (pids.count > 0 && nseen < nitems(seen) &&
	    now_ms() < who->deadline) {
		pid_t pid = pids.list[--pids.count];
		size_t i = 0;

		seen[nseen] = proc_namespace(pid, "ns/net");
		while (seen[i] != seen[nseen])
			i++;
		if (i < nseen)
			continue;
		nseen++;
		for (i = 0; i < nitems(families); i++)
			search_table(sender, who, pid, families[i]);
	}
}

struct sender
sockets_find(const struct msg_find_actor *who)
{
	const struct five_tuple *packet = &who->tuple;
	struct sender sender = { 0 };

	if (packet->source_port == 0 ||
	    (packet->protocol != IPPROTO_TCP &&
		packet->protocol != IPPROTO_UDP))
		return sender;
	for (size_t i = 0; i < nitems(families); i++)
		search_ours(&sender, packet, families[i]);
	if (!sender.connected && self.plan->scope == SCOPE_MACHINE &&
	    !address_is_loopback(&packet->source))
		search_others(&sender, who);
	return sender;
}

void
sockets_init(void)
{
	diag = survey_open();
}

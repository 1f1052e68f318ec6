#include <arpa/nameser.h>

#include "common/policy/resolv_conf.h"
#include "common/role.h"
#include "dnsd/lookup.h"
#include "dnsd/querylog.h"
#include "dnsd/queued.h"
#include "dnsd/relay.h"
#include "dnsd/serve.h"

/* Takes the length off a TCP segment. A sender may also write it by itself. */
static void
skip_length(struct cursor *c)
{
	struct cursor rest = *c;
	uint16_t len;

	if (cursor_u16(&rest, &len) && len <= cursor_left(&rest))
		cursor_sub(&rest, len, c);
}

/* Advances from the ports of a packet to its DNS message. */
static bool
skip_header(struct cursor *c, uint8_t protocol)
{
	uint8_t words;

	if (protocol == IPPROTO_UDP)
		return cursor_skip(c, 4);
	/* The length of a TCP header is in the top half of its 13th byte. */
	if (!cursor_skip(c, 8) || !cursor_u8(c, &words) || words >> 4 < 5 ||
	    !cursor_skip(c, 4 * (words >> 4) - 13))
		return false;
	skip_length(c);
	return true;
}

static void
observe_reply(const struct msg_dns_packet *packet,
    const struct five_tuple *tuple, struct cursor message)
{
	struct five_tuple query = five_tuple_reversed(tuple);
	struct msg_dns_reply msg = { .id = packet->id,
		.size = cursor_left(&message),
		.server = tuple->source };

	msg.is_to_relay = relay_server(&query) != NULL;
	msg.is_machines = packet->is_forwarded || msg.is_to_relay ||
	    address_is_loopback(&msg.server) ||
	    resolv_has_upstream(&self.plan->dns, &msg.server);
	cursor_copy(&message, msg.bytes, msg.size);
	if (!chan_offer(self.peers[ROLE_RESOLVER].chan, MSG_DNS_REPLY, &msg,
		sizeof(msg)))
		request_accept_packet(packet->id);
}

static void
observe_query(const struct msg_dns_packet *packet,
    const struct five_tuple *tuple, struct cursor message)
{
	struct request r = { .cgroup = packet->cgroup,
		.packet = packet->id,
		.packet_protocol = tuple->protocol };
	const struct question *q = &r.query.question;

	address_to_socket(&tuple->source, tuple->source_port,
	    &r.client.address);
	if (query_read(&r.query, &message.data[message.offset],
		cursor_left(&message)) != 0 ||
	    (relay_server(tuple) != NULL && relay_is_repeat(q))) {
		request_accept_packet(packet->id);
		return;
	}
	if (relay_server(tuple) == NULL)
		relay_expect(&q->name);
	serve_query(&r);
}

bool
queued_on_packet(const struct message *m)
{
	const struct msg_dns_packet *packet = m->body;
	struct cursor c = cursor_over(packet->bytes, packet->size);
	bool observes = plan_observes_dns(self.plan), readable;
	struct five_tuple tuple;

	if (packet->size > sizeof(packet->bytes))
		return false;
	readable = five_tuple_read(&c, &tuple) && tuple.port != 0;
	if (readable && tuple.port == NS_DEFAULTPORT &&
	    (!observes || packet->uid == ROLE_UID(ROLE_RESOLVER) ||
		(packet->uid != 0 && packet->uid == self.plan->resolved.uid)))
		relay_add(&tuple, packet->interface);
	if (!readable || !observes || !skip_header(&c, tuple.protocol))
		request_accept_packet(packet->id);
	else if (tuple.port == NS_DEFAULTPORT)
		observe_query(packet, &tuple, c);
	else
		observe_reply(packet, &tuple, c);
	return true;
}

/* auditd must learn an address's name before the job can connect to it. */
bool
queued_on_granted(const struct message *m)
{
	const struct msg_answer *answer = m->body;

	if (!(answer->id & ID_OBSERVED))
		return lookup_on_granted(m);
	if (!answer_valid(answer) || !name_valid(&answer->name))
		return false;
	querylog_answer(&answer->name, answer);
	lookup_learn_aliases(&answer->name, answer);
	request_accept_packet((uint32_t)answer->id);
	return true;
}

bool
queued_on_result(const struct message *m)
{
	const struct msg_result *msg = m->body;

	if (!(msg->id & ID_OBSERVED))
		return lookup_on_result(m);
	request_accept_packet((uint32_t)msg->id);
	return true;
}

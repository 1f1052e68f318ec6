/*
 * The name check has hooks of its own, behind the filter's, so no verdict that
 * flowd asks for can open an address.
 *
 * A connection is not let go as soon as its head is allowed: the client could
 * see to it that this copy never arrives, and send other bytes in its place.
 * It stays NAMED, with flowd comparing, until the server has acknowledged the
 * head or sends data.
 *
 * SYNs and the server's packets are only logged, and the log is saved up. It
 * is sent off just before a packet is queued, so flowd wakes once and finds
 * them all in order.
 */
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>

#include "fwd/common_rules.h"
#include "fwd/name_check.h"
#include "fwd/rule.h"
#include "proto/flow.h"

/* The longest IP and TCP headers. */
#define HEADERS_MAX 120

static const struct plan *plan;
static const struct nf_targets *targets;
static uint32_t waiting, allowed, both;

static void
on_checked_port(void (*port_is)(uint16_t), const char *chain)
{
	RULE(port_is(PORT_HTTPS), protocol_is(IPPROTO_TCP), go_to(chain));
	RULE(port_is(PORT_HTTP), protocol_is(IPPROTO_TCP), go_to(chain));
}

/* All else that gets this far has a grant to thank, or audit mode. */
static void
pass_exempt(bool reply)
{
	RULE(direction_is(reply ? IP_CT_DIR_ORIGINAL : IP_CT_DIR_REPLY),
	    pass());
	RULE(interface_is(reply ? NFT_META_IIF : NFT_META_OIF, LOOPBACK_INDEX),
	    pass());
	if (plan->scope == SCOPE_MACHINE)
		RULE(jump(reply ? "from_container" : "to_container"));
	RULES_FOR("allow", listed_in(set, reply ? SOURCE : DESTINATION),
	    pass());
	RULES_FOR("root_only", listed_in(set, reply ? SOURCE : DESTINATION),
	    pass());
}

/* The usual SYNs and ACKs need not wait. flowd judges those of other sizes. */
static void
empty_chains(void)
{
	static const uint8_t headers[] = { 20, 32, 40 };

	table_chain("name_check_empty");
	RULE(tcp_flags_are(TH_SYN, TH_SYN),
	    log_to(targets->flow_group, HEADERS_MAX, NULL));
	RULE(pass());

	table_chain("name_check_sizes");
	for (size_t i = 0; i < nitems(headers); i++) {
		RULE(tcp_header_is(headers[i]),
		    length_is(sizeof(struct ip) + headers[i]),
		    go_to("name_check_empty"));
		RULE(tcp_header_is(headers[i]), family_is(AF_INET6),
		    length_is(sizeof(struct ip6_hdr) + headers[i]),
		    go_to("name_check_empty"));
	}
}

static void
waiting_chain(void)
{
	table_chain("name_check_waiting");
	RULE(tcp_flags_are(TH_FIN | TH_URG, 0), jump("name_check_sizes"));
	/* What has no connection cannot be marked. */
	RULES_FOR("existing", state_in(STATE_INVALID | STATE_UNTRACKED),
	    listed_in(set, DESTINATION), pass());
	RULE(state_in(STATE_INVALID | STATE_UNTRACKED),
	    plan->mode == MODE_BLOCK ? drop() : pass());
	if (plan->mode == MODE_BLOCK) {
		/* The byte is of no use, but what was saved up goes with it. */
		RULE(log_now_to(targets->flow_group, 1, NULL),
		    queue_to(targets->flow_queue, targets->native_queues));
		return;
	}
	RULES_FOR("grants", listed_in(set, DESTINATION),
	    log_now_to(targets->flow_group, HEADERS_MAX + HEAD_MAX, NULL),
	    pass());
	RULE(log_now_to(targets->flow_group, HEADERS_MAX + HEAD_MAX,
	    PREFIX_UNLISTED));
}

static void
client_chains(void)
{
	table_chain(CHAIN_CHECKED);
	RULE(count(), set_connection_mark(both, waiting),
	    go_to("name_check_waiting"));

	/* It is older than the guard, or someone's rule has wiped our bits. */
	table_chain("name_check_unmarked");
	RULES_FOR("existing", listed_in(set, DESTINATION), pass());
	/* Conntrack forgets one a minute after the server has closed it. */
	RULE(state_in(STATE_NEW),
	    go_to(plan->mode == MODE_BLOCK ? "rejected" : CHAIN_CHECKED));
	RULES_FOR("grants", listed_in(set, DESTINATION), go_to(CHAIN_CHECKED));
	RULE(pass());

	table_chain("name_check_client");
	pass_exempt(false);
	RULE(tcp_flags_are(TH_RST, TH_RST), pass());
	RULE(tcp_flags_are(TH_SYN, TH_SYN), go_to(CHAIN_CHECKED));
	RULE(connection_mark_is(both, 0), go_to("name_check_unmarked"));
	RULE(go_to("name_check_waiting"));

	/* A packet that flowd refuses comes here again. */
	table_chain("name_check_to_server");
	if (plan->mode == MODE_BLOCK)
		RULE(packet_mark_is(MARK_RESET(plan->scope)),
		    set_connection_mark(both, waiting), go_to("rejected"));
	RULE(connection_mark_is(both, both), tcp_flags_are(TH_SYN, 0), pass());
	on_guarded("name_check_client");
}

static void
server_chains(void)
{
	table_chain("name_check_server");
	pass_exempt(true);
	RULES_FOR("grants", tcp_flags_are(TH_SYN, TH_SYN),
	    listed_in(set, SOURCE), set_connection_mark(both, waiting));
	RULE(connection_mark_is(both, 0), pass());
	RULE(log_to(targets->flow_group, HEADERS_MAX, PREFIX_REPLY));
	RULE(connection_mark_is(both, allowed), tcp_flags_are(TH_PUSH, TH_PUSH),
	    set_connection_mark(both, both));

	table_chain("name_check_from_server");
	RULE(connection_mark_is(both, both), pass());
	on_guarded("name_check_server");
}

void
name_check_chains(const struct plan *the_plan,
    const struct nf_targets *the_targets)
{
	plan = the_plan;
	targets = the_targets;
	waiting = MARK_WAITING(plan->scope);
	allowed = MARK_ALLOWED(plan->scope);
	both = MARK_OPEN(plan->scope);

	empty_chains();
	waiting_chain();
	client_chains();
	server_chains();

	table_hook("name_check_input", "filter", NF_INET_LOCAL_IN,
	    PRIORITY_NAME_CHECK);
	on_checked_port(sport_is, "name_check_from_server");

	table_hook("name_check_output", "filter", NF_INET_LOCAL_OUT,
	    PRIORITY_NAME_CHECK);
	on_checked_port(dport_is, "name_check_to_server");
	if (plan->scope == SCOPE_COMMAND)
		return;

	table_chain("name_check_reply");
	on_checked_port(sport_is, "name_check_from_server");

	table_hook("name_check_forward", "filter", NF_INET_FORWARD,
	    PRIORITY_NAME_CHECK);
	RULE(direction_is(IP_CT_DIR_REPLY), go_to("name_check_reply"));
	on_checked_port(dport_is, "name_check_to_server");
}

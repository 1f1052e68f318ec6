/*
 * The other rules go by a packet's addresses and its connection. But any user
 * can tie a socket to an interface, or give it a false IPv6 source. What is
 * addressed to this machine would then leave it, the kernel's errors would
 * quote the job's bytes to that source, and conntrack would know of flows that
 * nobody has judged.
 */
#include <netinet/in.h>
#include <netinet/icmp6.h>
#include <netinet/tcp.h>

#include <arpa/nameser.h>

#include "fwd/antispoof.h"
#include "fwd/common_rules.h"
#include "fwd/rule.h"

static void
spoofed_source_chain(const struct plan *plan)
{
	table_chain("spoofed_source");
	/* A reset, or the end of a connection whose address is gone. */
	RULE(tcp_flags_are(TH_SYN, 0), go_back());
	/* Not only the kernel's packets lack a uid: so do SMC's. */
	if (plan->scope == SCOPE_MACHINE) {
		RULE(is_system_account(), go_back());
		RULE(uid_is_not(0), go_to("spoofed"));
		RULE(protocol_is(IPPROTO_ICMPV6), go_back());
	}
	RULE(go_to("spoofed"));
}

/* A neighbour may have the link-local address that we have elsewhere. */
static void
own_address_chain(const struct plan *plan)
{
	table_chain("own_address");
	RULE(protocol_is(IPPROTO_ICMPV6),
	    icmp_type_between(ND_ROUTER_SOLICIT, ND_NEIGHBOR_ADVERT),
	    go_back());
	if (plan->mode == MODE_BLOCK)
		RULE(protocol_is(IPPROTO_ICMPV6),
		    icmp_type_between(ICMP6_DST_UNREACH, ICMP6_PARAM_PROB),
		    drop());
	RULE(go_to("spoofed"));
}

/* Only this hook knows by which interface a diverted query leaves. */
static void
postrouting_hook(void)
{
	table_chain("dropped");
	RULE(drop());

	table_chain("query_leaving");
	on_loopback_address("dropped");

	table_hook("postrouting", "filter", NF_INET_POST_ROUTING,
	    PRIORITY_FILTER);
	RULE(was_translated(), original_dport_is(NS_DEFAULTPORT),
	    interface_is_not(NFT_META_OIF, LOOPBACK_INDEX),
	    go_to("query_leaving"));
}

void
antispoof_chains(const struct plan *plan)
{
	/* This early a packet counts as invalid, so no error goes back. */
	table_chain("spoofed");
	on_guarded(CHAIN_REFUSED);

	spoofed_source_chain(plan);
	own_address_chain(plan);
	if (plan->mode == MODE_BLOCK)
		postrouting_hook();
}

void
antispoof_output(void)
{
	RULE(family_is(AF_INET6), source_is_not_local(),
	    jump("spoofed_source"));
	RULE(interface_is(NFT_META_OIF, LOOPBACK_INDEX),
	    destination_is(RTN_UNICAST), jump("spoofed"));
	RULE(interface_is_not(NFT_META_OIF, LOOPBACK_INDEX),
	    destination_is(RTN_LOCAL), jump("own_address"));
}

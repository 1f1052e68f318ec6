#include <netinet/in.h>
#include <netinet/tcp.h>

#include <arpa/nameser.h>
#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <string.h>

#include "common/log.h"
#include "common/netlink.h"
#include "fwd/survey.h"

static void
add_socket(struct survey *survey, const struct old_socket *old)
{
	if (survey->nsockets == SURVEY_SOCKETS_MAX)
		fatalx("this machine has over %d open sockets; close some, or "
		       "start Picket earlier",
		    SURVEY_SOCKETS_MAX);
	survey->sockets[survey->nsockets++] = *old;
}

/* An old flow to a resolver would be a way round ours. */
static bool
carries_dns(const struct old_socket *old, const struct plan *plan)
{
	for (size_t i = 0; i < plan->dns.nupstreams; i++) {
		if (old->remote_port == DNS_OVER_TLS_PORT &&
		    address_compare(&old->address, &plan->dns.upstreams[i]) ==
			0)
			return true;
	}
	return old->remote_port == NS_DEFAULTPORT;
}

static void
note_socket(struct survey *survey, const struct plan *plan, uint8_t protocol,
    const struct nlmsghdr *nlh)
{
	static const struct address any6 = { .family = AF_INET6 };
	const struct inet_diag_msg *d = mnl_nlmsg_get_payload(nlh);
	struct old_socket old = { .protocol = protocol,
		.local_port = ntohs(d->id.idiag_sport),
		.remote_port = ntohs(d->id.idiag_dport) };
	uint8_t only6 = 1;

	old.address = address_from_bytes(d->idiag_family,
	    old.remote_port != 0 ? d->id.idiag_dst : d->id.idiag_src);
	old.address = address_unmapped(&old.address);
	if (old.local_port == 0 || address_is_loopback(&old.address) ||
	    carries_dns(&old, plan))
		return;
	add_socket(survey, &old);

	netlink_get(netlink_find(nlh, sizeof(*d), INET_DIAG_SKV6ONLY), &only6,
	    sizeof(only6));
	if (!only6 && address_compare(&old.address, &any6) == 0) {
		old.address.family = AF_INET;
		add_socket(survey, &old);
	}
}

static void
survey_sockets(struct survey *survey, const struct plan *plan, int fd,
    uint8_t family, uint8_t protocol)
{
	struct inet_diag_req_v2 request = { .sdiag_family = family,
		.sdiag_protocol = protocol,
		.idiag_states = ~(1U << TCP_TIME_WAIT) };
	struct nlbuf replies = { 0 };

	/* A TCP socket that is only bound may still be made to listen. */
	if (protocol == IPPROTO_TCP)
		request.idiag_states &= DIAG_TCP_STATES & ~(1U << TCP_CLOSE);
	errno = netlink_dump(fd, SOCK_DIAG_BY_FAMILY, &request, sizeof(request),
	    &replies);
	if (errno != 0)
		fatal("cannot list the machine's sockets");
	NLBUF_FOREACH(nlh, &replies) {
		if (nlh->nlmsg_type == SOCK_DIAG_BY_FAMILY &&
		    mnl_nlmsg_get_payload_len(nlh) >=
			sizeof(struct inet_diag_msg))
			note_socket(survey, plan, protocol, nlh);
	}
	nlbuf_free(&replies);
}

static bool
link_kind_is(const struct nlmsghdr *link, const char *kind)
{
	return netlink_is_text(netlink_find_in(netlink_find(link,
						   sizeof(struct ifinfomsg),
						   IFLA_LINKINFO),
				   IFLA_INFO_KIND),
	    kind);
}

static bool
names_link(const struct nlattr *attr, uint32_t index)
{
	uint32_t named;

	return netlink_get(attr, &named, sizeof(named)) && named == index;
}

static bool
has_outside_port(uint32_t bridge, const struct nlbuf *links)
{
	NLBUF_FOREACH(nlh, links) {
		if (nlh->nlmsg_type == RTM_NEWLINK &&
		    names_link(netlink_find(nlh, sizeof(struct ifinfomsg),
				   IFLA_MASTER),
			bridge) &&
		    !link_kind_is(nlh, "veth") && !link_kind_is(nlh, "tun") &&
		    !link_kind_is(nlh, "dummy"))
			return true;
	}
	return false;
}

static bool
has_gateway(uint32_t bridge, const struct nlbuf *routes)
{
	NLBUF_FOREACH(nlh, routes) {
		const struct rtmsg *route = mnl_nlmsg_get_payload(nlh);
		size_t header = sizeof(*route);

		if (nlh->nlmsg_type == RTM_NEWROUTE &&
		    names_link(netlink_find(nlh, header, RTA_OIF), bridge) &&
		    (route->rtm_dst_len == 0 ||
			netlink_find(nlh, header, RTA_GATEWAY) != NULL ||
			netlink_find(nlh, header, RTA_VIA) != NULL))
			return true;
	}
	return false;
}

static void
survey_bridges(struct survey *survey, int fd)
{
	struct nlbuf links = { 0 }, routes = { 0 };
	struct ifinfomsg all_links = { 0 };
	struct rtmsg all_routes = { 0 };

	if ((errno = netlink_dump(fd, RTM_GETLINK, &all_links,
		 sizeof(all_links), &links)) != 0 ||
	    (errno = netlink_dump(fd, RTM_GETROUTE, &all_routes,
		 sizeof(all_routes), &routes)) != 0)
		fatal("cannot list the machine's links and routes");
	NLBUF_FOREACH(nlh, &links) {
		const struct ifinfomsg *link = mnl_nlmsg_get_payload(nlh);

		if (nlh->nlmsg_type != RTM_NEWLINK ||
		    !link_kind_is(nlh, "bridge") ||
		    !(has_outside_port(link->ifi_index, &links) ||
			has_gateway(link->ifi_index, &routes)))
			continue;
		if (survey->nuplinks == UPLINKS_MAX)
			fatalx("over %d bridges lead to other machines",
			    UPLINKS_MAX);
		survey->uplinks[survey->nuplinks++] = link->ifi_index;
	}
	nlbuf_free(&links);
	nlbuf_free(&routes);
}

void
survey_take(struct survey *survey, const struct plan *plan, int diag, int route)
{
	survey->nuplinks = survey->nsockets = 0;
	survey_bridges(survey, route);
	survey_sockets(survey, plan, diag, AF_INET, IPPROTO_UDP);
	survey_sockets(survey, plan, diag, AF_INET6, IPPROTO_UDP);
	survey_sockets(survey, plan, diag, AF_INET, IPPROTO_TCP);
	survey_sockets(survey, plan, diag, AF_INET6, IPPROTO_TCP);
}

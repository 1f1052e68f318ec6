#include <arpa/nameser.h>
#include <errno.h>
#include <linux/rtnetlink.h>

#include "common/log.h"
#include "common/netlink.h"
#include "common/sockdiag.h"
#include "fwd/survey.h"

struct collector {
	struct survey *survey;
	const struct plan *plan;
};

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
note_socket(const struct sockdiag_socket *found, void *arg)
{
	static const struct address any6 = { .family = AF_INET6 };
	const struct collector *collector = arg;
	const struct five_tuple *tuple = &found->tuple;
	struct old_socket old = { .protocol = tuple->protocol,
		.local_port = tuple->source_port,
		.remote_port = tuple->port };

	old.address = address_unmapped(
	    tuple->port != 0 ? &tuple->destination : &tuple->source);
	if (old.local_port == 0 || address_is_loopback(&old.address) ||
	    carries_dns(&old, collector->plan))
		return;
	add_socket(collector->survey, &old);
	if (found->dual_stack && address_compare(&old.address, &any6) == 0) {
		old.address.family = AF_INET;
		add_socket(collector->survey, &old);
	}
}

static void
survey_sockets(struct survey *survey, const struct plan *plan, int fd,
    uint8_t protocol)
{
	struct sockdiag_filter filter = { .protocol = protocol,
		.states = ~(1U << TCP_TIME_WAIT) };
	struct collector collector = { survey, plan };

	/* A TCP socket that is only bound may still be made to listen. */
	if (protocol == IPPROTO_TCP)
		filter.states &= DIAG_TCP_STATES & ~(1U << TCP_CLOSE);
	if ((errno = sockdiag_dump(fd, &filter, note_socket, &collector)) != 0)
		fatal("cannot list the machine's sockets");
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
	survey_sockets(survey, plan, diag, IPPROTO_UDP);
	survey_sockets(survey, plan, diag, IPPROTO_TCP);
}

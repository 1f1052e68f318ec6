#include <arpa/nameser.h>

#include "dnsd/request.h"
#include "dnsd/tcp.h"
#include "dnsd/udp.h"

void
request_reply(const struct request *r, const struct reply *reply)
{
	if (r->connection != NULL)
		tcp_reply(r->connection, &r->query, reply);
	else
		udp_reply(r, reply);
}

void
request_refuse(const struct request *r, int rcode)
{
	request_reply(r, &(struct reply){ .rcode = rcode });
}

void
request_ref(const struct request *r)
{
	if (r->connection != NULL)
		tcp_ref(r->connection);
}

void
request_unref(const struct request *r)
{
	if (r->connection != NULL)
		tcp_unref(r->connection);
}

struct five_tuple
request_tuple(const struct request *r)
{
	struct five_tuple tuple = { .port = NS_DEFAULTPORT,
		.protocol = r->connection != NULL ? IPPROTO_TCP : IPPROTO_UDP };

	tuple.source = address_from_socket(&r->client.address,
	    &tuple.source_port);
	return tuple;
}

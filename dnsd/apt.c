#include <arpa/nameser.h>

#include "common/role.h"
#include "dnsd/apt.h"
#include "dnsd/lookup.h"
#include "dnsd/policy.h"

/* The question for HOST, given one for _http._tcp.HOST. */
static struct question
host_question(const struct request *r, uint16_t type)
{
	struct question q = { .type = type };

	name_tail(&r->query.question.name, 2, &q.name);
	return q;
}

static void
answer(const struct request *r)
{
	lookup_answer(r, NULL, now_ms());
}

static void
fetch_ipv6(const struct request *r)
{
	struct question q = host_question(r, ns_t_aaaa);

	lookup_first(&q, r, answer);
}

bool
apt_serve(const struct request *r, uint64_t now)
{
	const struct question *asked = &r->query.question;
	struct question q;

	if (asked->type != ns_t_srv || !admit_is_apt_service(&asked->name))
		return false;
	q = host_question(r, ns_t_a);
	/* A rule may list the service name without its host. */
	if (admit_question(admit, &q, now, NULL) != VERDICT_ALLOWED)
		return false;
	lookup_first(&q, r, fetch_ipv6);
	return true;
}

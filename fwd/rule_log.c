/* The actions that count and log packets. rule.h declares them. */
#include <netinet/in.h>

#include <stdio.h>

#include <libnftnl/expr.h>

#include "fwd/rule.h"

void
count(void)
{
	rule_add("counter");
}

static struct nftnl_expr *
add_log(uint16_t group, uint32_t bytes, const char *prefix)
{
	struct nftnl_expr *e = rule_add("log");

	nftnl_expr_set_u16(e, NFTNL_EXPR_LOG_GROUP, group);
	nftnl_expr_set_u32(e, NFTNL_EXPR_LOG_SNAPLEN, bytes);
	if (prefix != NULL)
		nftnl_expr_set_str(e, NFTNL_EXPR_LOG_PREFIX, prefix);
	return e;
}

void
log_to(uint16_t group, uint32_t bytes, const char *prefix)
{
	add_log(group, bytes, prefix);
}

void
log_now_to(uint16_t group, uint32_t bytes, const char *prefix)
{
	nftnl_expr_set_u16(add_log(group, bytes, prefix),
	    NFTNL_EXPR_LOG_QTHRESHOLD, 1);
}

/*
 * Fuzzes the readers of netlink replies and of flowd's packets. Every attribute
 * and payload that they return must lie inside its message.
 */
#include "common/netlink.h"
#include "flowd/segment.h"
#include "regress/fuzz/fuzz.h"

#define TYPES  12
#define HEADER 4

static void
check_inside(const struct nlmsghdr *nlh, const void *start, size_t size)
{
	size_t offset = (const char *)start - (const char *)nlh;

	assert(offset <= nlh->nlmsg_len && size <= nlh->nlmsg_len - offset);
}

static void
check_attribute(const struct nlmsghdr *nlh, const struct nlattr *attr)
{
	uint32_t value;

	if (attr != NULL)
		check_inside(nlh, attr, attr->nla_len);
	if (netlink_is_text(attr, "abc"))
		assert(netlink_get(attr, &value, sizeof(value)));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct nlbuf list = { text_of(data, size), size, size };
	struct segment s;

	NLBUF_FOREACH(nlh, &list) {
		assert(
		    nlh->nlmsg_len <= size - ((const char *)nlh - list.data));
		assert(netlink_error(nlh) >= 0);
		for (size_t type = 0; type < TYPES; type++) {
			const struct nlattr *attr = netlink_find(nlh, HEADER,
			    type);

			check_attribute(nlh, attr);
			check_attribute(nlh, netlink_find_in(attr, 1));
		}
		if (segment_read(nlh, &s)) {
			assert(five_tuple_valid(&s.tuple));
			check_inside(nlh, s.payload.data, s.payload.size);
		}
	}
	nlbuf_free(&list);
	return 0;
}

/* Tests auditd's parser of NFLOG messages. */
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>

#include "auditd/nflog.h"
#include "common/netlink.h"
#include "proto/firewall.h"
#include "regress/unit/unit.h"

/* TCP from 192.0.2.1:40000 to 198.51.100.7:443. */
static const uint8_t syn[28] = { 0x45, [9] = IPPROTO_TCP, [12] = 192, 0, 2, 1,
	198, 51, 100, 7, 0x9c, 0x40, 0x01, 0xbb };

static _Alignas(struct nlmsghdr) char buffer[256];
static struct sample sample;

static struct nlmsghdr *
message(const char *prefix, const void *packet, size_t size)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);

	nlh->nlmsg_type = NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET;
	mnl_nlmsg_put_extra_header(nlh, sizeof(struct nfgenmsg));
	mnl_attr_put_strz(nlh, NFULA_PREFIX, prefix);
	mnl_attr_put(nlh, NFULA_PAYLOAD, size, packet);
	return nlh;
}

static enum nflog_status
status_of(const struct nlmsghdr *nlh)
{
	struct cursor c = cursor_over(nlh, nlh->nlmsg_len);

	return nflog_read(&c, &sample);
}

static void
headers_give_the_destination(void **state)
{
	char text[INET6_ADDRSTRLEN];
	uint8_t optioned[sizeof(syn)];

	assert_int_equal(status_of(message("", syn, sizeof(syn))),
	    NFLOG_REFUSED);
	assert_string_equal(address_to_text(&sample.tuple.destination, text),
	    "198.51.100.7");
	assert_int_equal(sample.tuple.source_port, 40000);
	assert_int_equal(sample.tuple.port, 443);

	/* IP options must not be read as ports. */
	memcpy(optioned, syn, sizeof(syn));
	optioned[0] = 0x47;
	assert_int_equal(status_of(message("", optioned, sizeof(syn))),
	    NFLOG_REFUSED);
	assert_int_equal(sample.tuple.port, 0);
	assert_int_equal(status_of(message("", syn, 19)), NFLOG_MALFORMED);
}

static void
mark_is_a_cgroup_only_with_that_prefix(void **state)
{
	struct nlmsghdr *nlh = message("", syn, sizeof(syn));

	mnl_attr_put_u32(nlh, NFULA_MARK, htonl(4711));
	assert_int_equal(status_of(nlh), NFLOG_REFUSED);
	assert_int_equal(sample.cgroup, 0);

	nlh = message(PREFIX_CGROUP, syn, sizeof(syn));
	assert_int_equal(status_of(nlh), NFLOG_MALFORMED);
	mnl_attr_put_u32(nlh, NFULA_MARK, htonl(4711));
	assert_int_equal(status_of(nlh), NFLOG_REFUSED);
	assert_int_equal(sample.cgroup, 4711);
}

static void
duplicates_and_trailing_bytes_are_refused(void **state)
{
	struct nlmsghdr *nlh = message("", syn, sizeof(syn));

	mnl_attr_put_u32(nlh, NFULA_MARK, 0);
	assert_int_equal(status_of(nlh), NFLOG_REFUSED);
	nlh->nlmsg_len += 2;
	assert_int_equal(status_of(nlh), NFLOG_MALFORMED);

	nlh = message("", syn, sizeof(syn));
	mnl_attr_put(nlh, NFULA_PAYLOAD, sizeof(syn), syn);
	assert_int_equal(status_of(nlh), NFLOG_MALFORMED);
}

static void
damage_gives_a_valid_sample_or_none(void **state)
{
	const struct nlmsghdr *nlh = message("", syn, sizeof(syn));

	for (int round = 0; round < 50000; round++) {
		size_t size = nlh->nlmsg_len;
		uint8_t *copy = damaged(nlh, &size);
		struct cursor c = cursor_over(copy, size);

		if (nflog_read(&c, &sample) == NFLOG_REFUSED)
			assert_true(address_valid(&sample.tuple.destination));
		free(copy);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(headers_give_the_destination),
		cmocka_unit_test(mark_is_a_cgroup_only_with_that_prefix),
		cmocka_unit_test(duplicates_and_trailing_bytes_are_refused),
		cmocka_unit_test(damage_gives_a_valid_sample_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

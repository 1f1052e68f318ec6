/*
 * Reads the table back, and compares it with what was sent. The kernel adds
 * handles, counts and defaults, which differ between releases. So the test is
 * that the same objects come back in the same order, with every attribute that
 * we sent.
 */
#include <stdlib.h>
#include <string.h>

#include "fwd/table.h"

struct span {
	const void *start;
	size_t size;
};

static struct span
inside(const struct nlattr *attr)
{
	return (struct span){ mnl_attr_get_payload(attr),
		mnl_attr_get_payload_len(attr) };
}

static struct span
attributes_of(const struct nlmsghdr *nlh)
{
	size_t header = sizeof(struct nfgenmsg);

	return (struct span){ mnl_nlmsg_get_payload_offset(nlh, header),
		mnl_nlmsg_get_payload_len(nlh) - header };
}

/* Returns the next attribute of a type and moves past it, or returns NULL. */
static const struct nlattr *
take(struct span *rest, uint16_t type)
{
	while (mnl_attr_ok(rest->start, rest->size)) {
		const struct nlattr *attr = rest->start;

		rest->size -= MIN(MNL_ALIGN(attr->nla_len), rest->size);
		rest->start = mnl_attr_next(attr);
		if (mnl_attr_get_type(attr) == type)
			return attr;
	}
	return NULL;
}

static bool contains(struct span read, struct span sent, int except);

static bool
same_value(const struct nlattr *read, const struct nlattr *sent)
{
	struct span r = inside(read), s = inside(sent);

	if (sent->nla_type & NLA_F_NESTED)
		return contains(r, s, -1);
	/* libnftnl sends an object's name without the NUL that comes back. */
	if (r.size == s.size + 1 && ((const char *)r.start)[s.size] == '\0')
		r.size--;
	return r.size == s.size && memcmp(r.start, s.start, s.size) == 0;
}

/* Attributes of one type may form a list, which must match pair by pair. */
static bool
same_values(struct span read, struct span sent, uint16_t type)
{
	for (;;) {
		const struct nlattr *r = take(&read, type);
		const struct nlattr *s = take(&sent, type);

		if (r == NULL || s == NULL)
			return r == s;
		if (!same_value(r, s))
			return false;
	}
}

static bool
contains(struct span read, struct span sent, int except)
{
	const struct nlattr *attr;
	int done = except;

	mnl_attr_for_each_payload(sent.start, sent.size) {
		int type = mnl_attr_get_type(attr);

		if (type != except && type != done &&
		    !same_values(read, sent, type))
			return false;
		done = type;
	}
	return true;
}

static bool
same_objects(const struct nlbuf *sent, uint16_t get, uint16_t type, int except)
{
	const struct nlmsghdr *expected = nlbuf_next(sent, NULL);

	if (nft_dump(get, 0, NULL) != 0)
		return false;
	NLBUF_FOREACH(nlh, &nft.replies) {
		if (!nft_is_ours(nlh, type))
			continue;
		if (expected == NULL ||
		    !contains(attributes_of(nlh), attributes_of(expected),
			except))
			return false;
		expected = nlbuf_next(sent, expected);
	}
	return expected == NULL;
}

static bool
same_members(const struct set *set)
{
	size_t count = 0;

	if (nft_dump(NFT_MSG_GETSETELEM, NFTA_SET_ELEM_LIST_SET, set->name) !=
	    0)
		return false;
	NLBUF_FOREACH(nlh, &nft.replies) {
		const struct nlattr *list, *member;

		if (!nft_is_ours(nlh, NFT_MSG_NEWSETELEM) ||
		    (list = nfnl_find(nlh, NFTA_SET_ELEM_LIST_ELEMENTS)) ==
			NULL)
			continue;
		mnl_attr_for_each_nested(member, list) {
			struct key key = nft_member_key(member);

			if (set->nmembers == 0 ||
			    bsearch(&key, set->members, set->nmembers,
				sizeof(key), key_compare) == NULL)
				return false;
			count++;
		}
	}
	return count == set->nmembers;
}

bool
table_exists(void)
{
	return nft_get(nft.table, NULL) != NULL;
}

static bool
has_u32(const struct nlmsghdr *nlh, uint16_t type, uint32_t mask,
    uint32_t expected)
{
	uint32_t value;

	return nlh != NULL &&
	    netlink_get(nfnl_find(nlh, type), &value, sizeof(value)) &&
	    (ntohl(value) & mask) == expected;
}

static bool
same_table(void)
{
	const struct nlmsghdr *read = nft_get(nft.table, NULL);
	char comment[COMMENT_MAX];

	if (!has_u32(read, NFTA_TABLE_FLAGS, NFT_TABLE_F_DORMANT, 0))
		return false;
	nft_get_comment(read, comment);
	return strcmp(comment, table.comment) == 0;
}

/*
 * Compares each chain. NFTA_TABLE_USE counts the table's chains, objects and
 * sets, so it reveals any that we did not make.
 */
static bool
same_chains(void)
{
	uint32_t expected = 0;

	NLBUF_FOREACH(sent, &table.chains) {
		const struct nlmsghdr *read = nft_get(nft.table,
		    mnl_attr_get_str(nfnl_find(sent, NFTA_CHAIN_NAME)));

		if (read == NULL || !nft_is_ours(read, NFT_MSG_NEWCHAIN) ||
		    !contains(attributes_of(read), attributes_of(sent), -1))
			return false;
		expected++;
	}
	NLBUF_FOREACH(sent, &table.objects)
		expected++;
	NLBUF_FOREACH(sent, &table.sets)
		expected++;
	return has_u32(nft_get(nft.table, NULL), NFTA_TABLE_USE, UINT32_MAX,
	    expected);
}

const char *
table_verify(void)
{
	if (!same_table())
		return "the table itself";
	if (!same_chains())
		return "a chain";
	/* Ignore NFTA_SET_ID, which is valid only within its transaction. */
	if (!same_objects(&table.sets, NFT_MSG_GETSET, NFT_MSG_NEWSET,
		NFTA_SET_ID))
		return "a set";
	if (!same_objects(&table.objects, NFT_MSG_GETOBJ, NFT_MSG_NEWOBJ, -1))
		return "a timeout";
	if (!same_objects(&table.rules, NFT_MSG_GETRULE, NFT_MSG_NEWRULE, -1))
		return "a rule";
	for (struct set *set = table.first_set; set != NULL; set = set->next) {
		if (set->flags == 0 && !same_members(set))
			return "a set's member";
	}
	return NULL;
}

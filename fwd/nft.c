#include <endian.h>
#include <errno.h>
#include <libnftnl/common.h>
#include <libnftnl/set.h>
#include <libnftnl/udata.h>
#include <string.h>

#include "common/cursor.h"
#include "common/log.h"
#include "fwd/nft.h"

/* This many members fit into the 64 KiB of one netlink attribute. */
#define MEMBERS_PER_MESSAGE 512
/* Every kind of object names its table in the attribute of this type. */
#define ATTR_TABLE NFTA_TABLE_NAME

struct nft nft = { .fd = -1 };

static void
key_add(struct key *key, const void *field, size_t size)
{
	memcpy(&key->bytes[key->len], field, size);
	key->len += roundup(size, NFT_REG32_SIZE);
}

void
key_add_port(struct key *key, uint16_t port)
{
	port = htons(port);
	key_add(key, &port, sizeof(port));
}

struct key
key_without_port(const struct address *address, uint8_t protocol)
{
	struct key key = { 0 };

	key_add(&key, address->bytes, address_len(address->family));
	key_add(&key, &protocol, sizeof(protocol));
	return key;
}

struct key
key_of(const struct address *address, uint8_t protocol, uint16_t port)
{
	struct key key = key_without_port(address, protocol);

	key_add_port(&key, port);
	return key;
}

int
key_compare(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key));
}

struct nlmsghdr *
nft_message(struct nlbuf *list, uint16_t type, uint16_t flags)
{
	return nftnl_nlmsg_build_hdr(nlbuf_reserve(list), type, NFPROTO_INET,
	    flags, 0);
}

void
nft_members(struct nlbuf *list, uint16_t type, const char *name,
    const struct key *keys, size_t count, uint64_t timeout_ms)
{
	for (size_t i = 0; i < count;) {
		struct nftnl_set *set = nftnl_set_alloc();

		if (set == NULL ||
		    nftnl_set_set_str(set, NFTNL_SET_TABLE, nft.table) != 0 ||
		    nftnl_set_set_str(set, NFTNL_SET_NAME, name) != 0)
			fatal("nftnl_set");
		do {
			struct nftnl_set_elem *e = nftnl_set_elem_alloc();

			if (e == NULL)
				fatal("nftnl_set_elem");
			nftnl_set_elem_set(e, NFTNL_SET_ELEM_KEY, keys[i].bytes,
			    keys[i].len);
			if (timeout_ms != 0)
				nftnl_set_elem_set_u64(e,
				    NFTNL_SET_ELEM_TIMEOUT, timeout_ms);
			nftnl_set_elem_add(set, e);
		} while (++i < count && i % MEMBERS_PER_MESSAGE != 0);
		nftnl_set_elems_nlmsg_build_payload(
		    nft_message(list, type,
			type == NFT_MSG_NEWSETELEM ? NLM_F_CREATE : 0),
		    set);
		nlbuf_commit(list);
		nftnl_set_free(set);
	}
}

int
nft_commit(const struct nlbuf *changes)
{
	static struct nlbuf batch;

	batch.used = 0;
	nftnl_batch_begin(nlbuf_reserve(&batch), 0);
	nlbuf_commit(&batch);
	nlbuf_append(&batch, changes);
	nftnl_batch_end(nlbuf_reserve(&batch), 0);
	nlbuf_commit(&batch);
	return netlink_request(nft.fd, &batch, &nft.replies);
}

/* Sends one request about a table, and about the object `name` unless NULL. */
static int
query(const char *table, uint16_t type, uint16_t flags, uint16_t name_type,
    const char *name)
{
	static struct nlbuf request;
	struct nlmsghdr *nlh;

	request.used = 0;
	nlh = nft_message(&request, type, flags);
	mnl_attr_put_strz(nlh, ATTR_TABLE, table);
	if (name != NULL)
		mnl_attr_put_strz(nlh, name_type, name);
	nlbuf_commit(&request);
	return netlink_request(nft.fd, &request, &nft.replies);
}

int
nft_dump(uint16_t type, uint16_t within_type, const char *within)
{
	return query(nft.table, type, NLM_F_DUMP, within_type, within);
}

const struct nlmsghdr *
nft_get(const char *table, const char *chain)
{
	errno = query(table,
	    chain != NULL ? NFT_MSG_GETCHAIN : NFT_MSG_GETTABLE, 0,
	    NFTA_CHAIN_NAME, chain);
	return errno == 0 ? nlbuf_next(&nft.replies, NULL) : NULL;
}

void
nft_put_comment(struct nlmsghdr *table, const char *text)
{
	struct nftnl_udata_buf *data = nftnl_udata_buf_alloc(
	    NFT_USERDATA_MAXLEN);

	if (data == NULL ||
	    !nftnl_udata_put_strz(data, NFTNL_UDATA_TABLE_COMMENT, text))
		fatal("nftnl_udata");
	mnl_attr_put(table, NFTA_TABLE_USERDATA, nftnl_udata_buf_len(data),
	    nftnl_udata_buf_data(data));
	nftnl_udata_buf_free(data);
}

void
nft_get_comment(const struct nlmsghdr *table, char text[COMMENT_MAX])
{
	const struct nlattr *attr = nfnl_find(table, NFTA_TABLE_USERDATA);
	struct cursor data;
	uint8_t type, len;

	memset(text, 0, COMMENT_MAX);
	if (attr == NULL)
		return;
	/* nftnl_udata_parse() would trust the length that the item claims. */
	data = cursor_over(mnl_attr_get_payload(attr),
	    mnl_attr_get_payload_len(attr));
	if (cursor_u8(&data, &type) && type == NFTNL_UDATA_TABLE_COMMENT &&
	    cursor_u8(&data, &len) && len < COMMENT_MAX)
		cursor_copy(&data, text, len);
}

bool
nft_is_ours(const struct nlmsghdr *nlh, int type)
{
	const struct nfgenmsg *header = mnl_nlmsg_get_payload(nlh);

	return NFNL_SUBSYS_ID(nlh->nlmsg_type) == NFNL_SUBSYS_NFTABLES &&
	    (type == -1 || NFNL_MSG_TYPE(nlh->nlmsg_type) == type) &&
	    netlink_is_text(nfnl_find(nlh, ATTR_TABLE), nft.table) &&
	    header->nfgen_family == NFPROTO_INET;
}

struct key
nft_member_key(const struct nlattr *member)
{
	const struct nlattr *value =
	    netlink_find_in(netlink_find_in(member, NFTA_SET_ELEM_KEY),
		NFTA_DATA_VALUE);
	struct key key = { 0 };

	if (value != NULL &&
	    mnl_attr_get_payload_len(value) <= sizeof(key.bytes))
		key.len = mnl_attr_get_payload_len(value);
	netlink_get(value, key.bytes, key.len);
	return key;
}

uint64_t
nft_u64(const struct nlattr *attr)
{
	uint64_t value = 0;

	netlink_get(attr, &value, sizeof(value));
	return be64toh(value);
}

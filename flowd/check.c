#include "common/binding.h"
#include "flowd/check.h"

static const struct bindings *bindings;

bool
check_on_bindings(const struct message *m)
{
	bindings = bindings_map(m->fd, false);
	return bindings != NULL;
}

static bool
is_bound(const struct name *name, const struct segment *s)
{
	struct binding_key key = binding_key_for(name);

	key.address = s->tuple.destination;
	key.port = s->unlisted ? PORT_UNLISTED : s->tuple.port;
	return binding_is_live(bindings, &key, now_ms());
}

static enum verdict
check_names(const struct segment *s, enum head_status status,
    const struct head *head, struct name *name)
{
	*name = (struct name){ 0 };
	for (size_t i = 0; i < head->nnames; i++) {
		if (!is_bound(&head->names[i], s)) {
			*name = head->names[i];
			return VERDICT_WRONG_NAME;
		}
	}
	if (status == HEAD_LONG)
		return VERDICT_CHECK_LIMIT;
	if (status == HEAD_BAD || (status == HEAD_WHOLE && head->nnames == 0))
		return VERDICT_NO_NAME;
	if (status == HEAD_WHOLE)
		*name = head->names[0];
	return VERDICT_ALLOWED;
}

enum verdict
check_head(const struct segment *s, enum head_status status,
    const struct head *head, struct name *name)
{
	enum verdict verdict = check_names(s, status, head, name);

	/*
	 * The rest concerns audit mode's unlisted destinations. Another
	 * protocol needs no report from us, because auditd has a name for it
	 * from DNS.
	 */
	if (!s->unlisted ||
	    (verdict == VERDICT_ALLOWED && status != HEAD_WHOLE))
		return verdict;
	/*
	 * Report the name only if DNS gave this address for it, because listing
	 * any other name would not open the address.
	 */
	if (verdict != VERDICT_ALLOWED)
		*name = (struct name){ 0 };
	return VERDICT_POLICY;
}

/*
 * The input is an upstream's reply. If it is sound, the reply that dnsd builds
 * from it must give the same answer, and so must the input joined to itself.
 */
#include <arpa/nameser.h>

#include "dnsd/resolver/chain.h"
#include "dnsd/wire.h"
#include "regress/fuzz/fuzz.h"

static void
check_rewritten(const struct question *question,
    const struct msg_answer *answer)
{
	static uint8_t packet[TCP_REPLY_MAX];
	struct builder b = builder_over(packet, sizeof(packet));
	struct records records = records_from_answer(question, answer);
	struct query q = { .question = *question };
	struct builder echo = builder_over(q.echoed, sizeof(q.echoed));
	struct msg_answer again = { 0 };
	struct chain chain;

	builder_copy(&echo, question->name.wire, question->name.len);
	builder_u16(&echo, question->type);
	builder_u16(&echo, ns_c_in);
	q.nechoed = echo.used;
	reply_write(&b, &q, &(struct reply){ .ttl = 1, .records = &records });
	assert(chain_read(&chain, &again, packet, b.used) && chain.sound);
	assert(memcmp(answer, &again, sizeof(again)) == 0);
	free(records.bytes);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct msg_answer answer = { 0 }, again = { 0 };
	struct chain chain, joined;

	if (!chain_read(&chain, &answer, data, size))
		return 0;
	if (chain_join(&joined, &again, &chain, &chain) && chain.sound)
		assert(joined.sound &&
		    memcmp(&answer, &again, sizeof(again)) == 0);
	if (!chain.sound || answer.naddresses == 0)
		return 0;
	assert(chain.rcode == ns_r_noerror && answer_valid(&answer));
	check_rewritten(&chain.question, &answer);
	return 0;
}

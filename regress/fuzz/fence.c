/* A .fence file. It is refused if and only if a cause is given. */
#include "common/policy/fence.h"
#include "regress/fuzz/fuzz.h"

static void
refuse(void *arg, const struct location *place, const char *cause)
{
	assert(strlen(cause) > 0);
	*(bool *)arg = true;
}

/* A path that a rule denies in so many words is denied. */
static void
check_rule(const struct fence *fence, const struct fence_rule *rule)
{
	char cause[CAUSE_MAX], clean[PATH_MAX];
	struct decision decision;
	const char *path;

	fence_rule_unreachable(fence, rule, cause);
	if (rule->list > LIST_SCOPE ||
	    (path = fence_clean(fence, rule->pattern, clean)) == NULL)
		return;
	decision = fence_decide_path(fence, rule->list, path);
	if (rule->effect == EFFECT_DENY)
		assert(decision.effect == EFFECT_DENY);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool refused = false;
	struct fence *fence = fence_parse(
	    &(struct fence_source){ "a.fence", (const char *)data, size,
		"/project", "/home/user", refuse, &refused });

	assert((fence == NULL) == refused);
	if (fence == NULL)
		return 0;
	for (size_t i = 0; i < fence->nrules; i++)
		check_rule(fence, &fence->rules[i]);
	fence_free(fence);
	return 0;
}

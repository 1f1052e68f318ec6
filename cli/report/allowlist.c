/*
 * --format allowlist: the suggestion as a file for --allowlist. Everything but
 * the needed entries is written as a comment.
 */
#include <inttypes.h>

#include "cli/report/render.h"
#include "common/policy/plan.h"

static void
put_lines(FILE *out, const char *prefix, const struct lines *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		fprintf(out, "%s%s\n", prefix, lines->list[i]);
}

void
render_allowlist(FILE *out, const struct report *r)
{
	uint64_t budget = member_count(r->policy, "wildcard_budget");
	struct suggestion s = report_suggest(r);

	if (s.caveat != NULL) {
		log_warnx("%s", s.caveat);
		fprintf(out, "# %s\n", s.caveat);
	}
	if (budget > WILDCARD_BUDGET_DEFAULT)
		fprintf(out, "# use with --wildcard-budget %" PRIu64 "\n",
		    budget);
	if (report_needs_artifacts(r))
		fputs("# artifacts and caches need --allow-github-artifacts "
		      "(the input allow_github_artifacts)\n",
		    out);
	put_lines(out, "", &s.needed);
	put_lines(out, "# never used: ", &s.unused);
	put_lines(out, "# blocked, so not suggested: ", &s.blocked);
	put_lines(out, "# no entry can allow: ", &s.unlistable);
}

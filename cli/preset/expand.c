#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/preset/expand.h"
#include "cli/problem.h"
#include "cli/spelling.h"
#include "common/log.h"

static void add_preset(struct expansion *, const struct preset *);

void
expansion_refuse(struct expansion *e, const char *format, ...)
{
	char cause[LOG_LINE_MAX];
	va_list ap;

	va_start(ap, format);
	vsnprintf(cause, sizeof(cause), format, ap);
	va_end(ap);
	problem_at(e->place, cause);
	e->is_refused = true;
}

/* A FIFO in place of a file of settings must not hang the start. */
char *
expansion_read(struct expansion *e, const struct account *account,
    const char *path)
{
	struct input in;

	if (e->text_size > SETTINGS_TEXT_MAX)
		return NULL;
	if (!input_from_fd(&in,
		account_open(account, path, O_RDONLY | O_NONBLOCK),
		SETTINGS_TEXT_MAX)) {
		if (errno != ENOENT && errno != ENOTDIR &&
		    !(errno == EACCES && e->skips_private))
			expansion_refuse(e, "cannot read %s: %s", path,
			    strerror(errno));
	} else if ((e->text_size += in.size) > SETTINGS_TEXT_MAX) {
		expansion_refuse(e,
		    "%s: past the limit of 1 MiB for all of its settings; "
		    "list the hosts themselves",
		    path);
		in.text[0] = '\0';
	}
	return in.text;
}

static void
add_rule(struct expansion *e, struct rule *rule, bool uploads)
{
	char entry[NAME_TEXT_MAX];

	rule->origin = ORIGIN_PRESET;
	rule->preset = e->preset - presets;
	policy_add(&e->options->policy, e->place, rule);
	if (e->options->policy.full ||
	    json_object_get(e->entries, destination_entry(rule, entry)) != NULL)
		return;
	json_object_set_new(e->entries, entry, json_null());
	e->hosts = xreallocarray(e->hosts, e->nhosts + 1, sizeof(*e->hosts));
	e->hosts[e->nhosts++] = (struct preset_host){ *rule, uploads };
}

void
expansion_add_url(struct expansion *e, const char *file, const char *url,
    bool uploads)
{
	char entry[2 * ENTRY_MAX], cause[CAUSE_MAX];
	const char *host = strstr(url, "://"), *end, *at;
	int scheme_len;
	struct rule rule;

	if (host == NULL) {
		expansion_refuse(e, "%s holds a value that is no URL", file);
		return;
	}
	scheme_len = host - url;
	host += strlen("://");
	end = &host[strcspn(host, "/?#")];
	if ((at = memrchr(host, '@', end - host)) != NULL)
		host = at + 1;
	snprintf(entry, sizeof(entry), "%.*s://%.*s", scheme_len, url,
	    (int)(end - host), host);
	if (!destination_parse(&rule, entry, DIALECT_PICKET, cause))
		expansion_refuse(e, "%s names %s: %s", file, entry, cause);
	else if (rule.kind == RULE_PATTERN)
		expansion_refuse(e, "%s names %s, which is no single host",
		    file, entry);
	else
		add_rule(e, &rule, uploads);
}

static void
add_entries(struct expansion *e, const char *text, bool uploads)
{
	char entry[ENTRY_MAX], cause[CAUSE_MAX];
	const struct preset *inner;
	struct rule rule;

	while (preset_next(&text, entry)) {
		if (entry[0] == '@' && (inner = preset_find(&entry[1])) != NULL)
			add_preset(e, inner);
		else if (destination_parse(&rule, entry, DIALECT_PICKET, cause))
			add_rule(e, &rule, uploads);
		else
			fatalx("@%s: %s: %s", e->preset->name, entry, cause);
	}
}

static void
add_preset(struct expansion *e, const struct preset *preset)
{
	if (strcmp(preset->name, "apt") == 0) {
		expand_apt(e);
	} else if (strcmp(preset->name, "npm") == 0) {
		expand_npm(e);
	} else {
		add_entries(e, preset->entries, false);
		add_entries(e, preset->uploads, true);
	}
}

static void
refuse_unknown(const struct location *place)
{
	struct spelling spelling = { .typed = &place->entry[1] };
	char cause[CAUSE_MAX];

	for (const struct preset *p = presets; p->name != NULL; p++)
		spelling_offer(&spelling, p->name);
	snprintf(cause, sizeof(cause), "unknown preset; %s",
	    spelling_hint(&spelling, "@",
		"picket render-plan --help lists them"));
	problem_at(place, cause);
}

void
preset_expand(struct policy *policy, const struct location *place)
{
	const struct preset *preset = preset_find(&place->entry[1]);
	struct options *o = policy->context;
	struct expansion **last;

	if (preset == NULL) {
		refuse_unknown(place);
		return;
	}
	for (last = &o->expansions; *last != NULL; last = &(*last)->next) {
		if ((*last)->preset == preset)
			return;
	}
	*last = xcalloc(1, sizeof(**last));
	**last = (struct expansion){ .preset = preset,
		.options = o,
		.place = place,
		.entries = json_object() };
	add_preset(*last, preset);
	json_decref((*last)->entries);
}

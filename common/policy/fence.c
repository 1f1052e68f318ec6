/* The rules of a .fence policy, and what they say to a request. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/fence.h"

/* A rank puts the stricter effect first, and then the earlier rule. */
#define RANK_SHIFT 24
#define RANK_MASK  ((1U << RANK_SHIFT) - 1)

const char *const effect_names[EFFECTS] = { "allow", "ask", "deny" };
const char *const fence_list_names[LISTS] = { "read", "write", "delete",
	"scope", "command", "command", "host" };

bool
fence_name_valid(const char *file)
{
	const char *dot = strrchr(file, '.');

	return dot != NULL && strcmp(dot, FENCE_SUFFIX) == 0;
}

void
fence_free(struct fence *f)
{
	if (f == NULL)
		return;
	for (size_t i = 0; i < f->nrules; i++) {
		free(f->rules[i].pattern);
		free(f->rules[i].host);
	}
	for (size_t i = 0; i < LISTS; i++)
		index_free(f->indexes[i]);
	free(f->rules);
	free(f->folder);
	free(f->home);
	free(f->words);
	free(f);
}

int
fence_add(struct fence *f, const struct fence_rule *given)
{
	struct fence_rule rule = *given, *rules = f->rules;
	uint32_t rank = rule.effect << RANK_SHIFT | (RANK_MASK - f->nrules);

	if (f->nrules == f->room) {
		rules = reallocarray(rules, f->room * 2 + 64, sizeof(rule));
		if (rules == NULL)
			return ENOMEM;
		f->rules = rules;
		f->room = f->room * 2 + 64;
	}
	if ((rule.pattern = strdup(rule.pattern)) == NULL)
		return ENOMEM;
	if (rule.host != NULL) {
		const struct rule *host = rule.host;

		if ((rule.host = malloc(sizeof(*host))) == NULL) {
			free(rule.pattern);
			return ENOMEM;
		}
		*rule.host = *host;
	}
	rules[f->nrules++] = rule;
	return index_add(f->indexes[rule.list], rule.pattern, rule.fixed, rank);
}

unsigned
fence_file_rules_line(const struct fence *f)
{
	unsigned files = f->sections[SECTION_FILESYSTEM];
	unsigned process = f->sections[SECTION_PROCESS];

	return files != 0 && process != 0 ? MIN(files, process) :
					    MAX(files, process);
}

bool
fence_anchor(const struct fence *f, const char *path, char out[PATH_MAX])
{
	const char *base = path[0] == '/' ? "" : f->folder;
	size_t base_len, len;

	if (path[0] == '~' && (path[1] == '/' || path[1] == '\0')) {
		base = f->home;
		path++;
	} else if (path[0] == '\0') {
		base = NULL;
	}
	if (base == NULL) {
		errno = ENOENT;
		return false;
	}
	base_len = strlen(base);
	len = strlen(path);
	if (base_len + 1 + len >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return false;
	}
	out = mempcpy(out, base, base_len);
	if (path[0] != '/' && path[0] != '\0')
		*out++ = '/';
	memcpy(out, path, len + 1);
	return true;
}

/* A name that starts with a dot also fails this, which only costs time. */
static bool
is_clean(const char *path)
{
	size_t len = strlen(path);

	return path[0] == '/' && len < PATH_MAX && path[len - 1] != '/' &&
	    strstr(path, "/.") == NULL && strstr(path, "//") == NULL;
}

const char *
fence_clean(const struct fence *f, const char *path, char out[PATH_MAX])
{
	char *to = out;

	if (is_clean(path))
		return path;
	while (path[0] == '.' && path[1] == '/' && path[2] != '\0' &&
	    path[2] != '/' && path[2] != '~')
		path += 2;
	if (!fence_anchor(f, path, out))
		return NULL;
	if (is_clean(out))
		return out;
	for (const char *from = out, *end; *from != '\0'; from = end) {
		size_t len = (end = strchrnul(from + 1, '/')) - from;

		if (len == 3 && from[1] == '.' && from[2] == '.') {
			while (to > out && *--to != '/')
				continue;
		} else if (len > 2 || (len == 2 && from[1] != '.')) {
			to = (char *)memmove(to, from, len) + len;
		}
	}
	if (to == out)
		*to++ = '/';
	*to = '\0';
	return out;
}

struct decision
fence_decision(const struct fence *f, uint32_t rank)
{
	if (rank == 0)
		return (struct decision){ EFFECT_DENY, NULL };
	return (struct decision){ rank >> RANK_SHIFT,
		&f->rules[RANK_MASK - (rank & RANK_MASK)] };
}

struct decision
fence_decide_path(const struct fence *f, enum fence_list list, const char *path)
{
	uint32_t rank = index_find(f->indexes[list], path).self, named;

	/* Asking about a name holds for any file of that name that may run. */
	if (list == LIST_PROGRAM && rank != 0) {
		named = index_find(f->indexes[LIST_COMMAND], strrchr(path, '/'))
			    .self;
		if (named >> RANK_SHIFT > rank >> RANK_SHIFT)
			rank = named;
	}
	return fence_decision(f, rank);
}

struct decision
fence_decide_name(const struct fence *f, const char *command)
{
	char key[NAME_MAX + 2] = "/";
	size_t len = strlen(command);

	if (len == 0 || len > NAME_MAX)
		return fence_decision(f, 0);
	memcpy(&key[1], command, len + 1);
	return fence_decide_path(f, LIST_COMMAND, key);
}

/* Its bits as one segment, so that a network is a prefix and a '*'. */
static char *
put_address(char *key, const struct rule *rule)
{
	key = stpcpy(key, rule->address.family == AF_INET ? "/4:" : "/6:");
	for (unsigned i = 0; i < rule->prefix; i++)
		*key++ = '0' + (rule->address.bytes[i / 8] >> (7 - i % 8) & 1);
	if (rule->prefix < 8 * address_len(rule->address.family))
		*key++ = '*';
	return key;
}

/* Its labels from last to first. In a pattern, "**" is one label or more. */
static char *
put_name(char *key, const struct name *name)
{
	bool deep = memcmp(name->wire, "\2**", 3) == 0;
	const uint8_t *first = &name->wire[deep ? 3 : 0];
	char *end = key + (&name->wire[name->len - 1] - first), *at = end;

	for (const uint8_t *label = first; *label != 0; label += *label + 1) {
		at -= *label + 1;
		at[0] = '/';
		memcpy(&at[1], &label[1], *label);
	}
	return deep ? stpcpy(end, "/*/**") : end;
}

void
fence_host_key(const struct rule *rule, char key[HOST_KEY_MAX])
{
	*key++ = '/';
	if (rule->protocol != 0)
		*key++ = rule->protocol == IPPROTO_TCP ? 't' : 'u';
	if (rule->port == 0)
		*key++ = '*';
	for (unsigned rest = rule->port; rest != 0; rest /= 10)
		*key++ = '0' + rest % 10;
	if (rule->kind == RULE_ADDRESS)
		key = put_address(key, rule);
	else
		key = put_name(key, &rule->name);
	*key = '\0';
}

struct decision
fence_decide_host(const struct fence *f, const struct rule *host)
{
	char key[HOST_KEY_MAX] __attribute__((uninitialized));

	fence_host_key(host, key);
	return fence_decide_path(f, LIST_HOST, key);
}

static bool
has_rules(const struct fence *f, enum fence_list list)
{
	struct ranks all = index_find(f->indexes[list], "/");

	return all.self != 0 || all.below != 0;
}

const char *
fence_rule_unreachable(const struct fence *f, const struct fence_rule *rule,
    char cause[CAUSE_MAX])
{
	struct decision over = fence_decision(f,
	    index_cover_quickly(f->indexes[rule->list], rule->pattern));
	bool runs = rule->list == LIST_COMMAND || rule->list == LIST_PROGRAM;

	if (rule->flags & FENCE_UNBOUND)
		return "its path has a symbolic link that the policy lets a "
		       "program replace; write the real path";
	if (over.rule != NULL && over.effect > rule->effect) {
		snprintf(cause, CAUSE_MAX, "line %u, %s %s %.200s, beats it",
		    over.rule->line, effect_names[over.effect],
		    fence_list_names[rule->list], over.rule->text);
		return cause;
	}
	if (runs && rule->effect != EFFECT_DENY && !has_rules(f, LIST_SCOPE))
		return "no command runs outside a scope; add one, such as "
		       "allow scope ./**";
	if (rule->list == LIST_SCOPE && !has_rules(f, LIST_COMMAND) &&
	    !has_rules(f, LIST_PROGRAM))
		return "no rule names a command";
	return NULL;
}

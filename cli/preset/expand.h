/* Turning an @preset into rules. */
#ifndef CLI_PRESET_EXPAND_H
#define CLI_PRESET_EXPAND_H

#include <jansson.h>

#include "cli/options.h"
#include "common/policy/preset.h"

#define SETTINGS_TEXT_MAX POLICY_TEXT_MAX /* all files of one preset */

struct preset_host {
	struct rule rule;
	bool uploads;
};

/* What one preset that the user named came to. */
struct expansion {
	struct expansion *next;
	const struct preset *preset;
	struct preset_host *hosts;
	size_t nhosts;
	/* Only while it is being expanded. */
	struct options *options;
	const struct location *place;
	json_t *entries;    /* those of `hosts`, as the keys of an object */
	size_t text_size;   /* of the settings that were read */
	bool skips_private; /* files that we may not read */
	bool is_refused;
};

/* A policy's `expand`. Its context is the options, which keep the result. */
void preset_expand(struct policy *, const struct location *);

/* Adds the host and port of a URL from that file of settings. */
void expansion_add_url(struct expansion *, const char *file, const char *url,
    bool uploads);
void expansion_refuse(struct expansion *, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* The text, to be freed, or NULL. Only a missing file is no problem. */
char *expansion_read(struct expansion *, const struct account *,
    const char *path);

/* Each adds the hosts that the machine's settings give. */
void expand_apt(struct expansion *);
void expand_npm(struct expansion *);

#endif

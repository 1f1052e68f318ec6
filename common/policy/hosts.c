#include <sys/stat.h>

#include <fcntl.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/policy/hosts.h"
#include "common/policy/input.h"

#define HOSTS_TEXT_MAX (16 << 20)
#define BLANKS	       " \t\r"

static bool
each_in_line(char *line, hosts_fn *fn, void *arg)
{
	struct hosts_entry entry;
	char *words, *word = strtok_r(line, BLANKS, &words);

	if (word == NULL || !address_from_text(&entry.address, word))
		return true;
	entry.address = address_unmapped(&entry.address);
	while ((word = strtok_r(NULL, BLANKS, &words)) != NULL) {
		/* Debian's ip6-localnet names a network, and no host. */
		if (strncmp(word, "ip6-", 4) != 0 &&
		    name_from_text(&entry.name, word) &&
		    name_is_plain(&entry.name) && !fn(&entry, arg))
			return false;
	}
	return true;
}

bool
hosts_each(char *text, hosts_fn *fn, void *arg)
{
	char *line;

	while ((line = strsep(&text, "\n")) != NULL) {
		line[strcspn(line, "#")] = '\0';
		if (!each_in_line(line, fn, arg))
			return false;
	}
	return true;
}

/* Leaves out the addresses that need no grant, and those that may get none. */
static bool
add_entry(const struct hosts_entry *entry, void *arg)
{
	struct plan_hosts *hosts = arg;

	if (address_is_loopback(&entry->address) ||
	    !address_is_grantable(&entry->address))
		return true;
	if (hosts->count == HOSTS_MAX)
		return false;
	hosts->entries[hosts->count++] = *entry;
	return true;
}

bool
hosts_parse(struct plan_hosts *hosts, char *text)
{
	return hosts_each(text, add_entry, hosts);
}

static bool
only_root_writes(const struct stat *st)
{
	return st->st_uid == 0 && !(st->st_mode & (S_IWGRP | S_IWOTH));
}

/* Whoever writes the file picks the addresses that a listed name opens. */
void
hosts_read(struct plan_hosts *hosts)
{
	int fd = open(_PATH_HOSTS, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	struct stat file, folder;
	bool trusted = fstat(fd, &file) == 0 && only_root_writes(&file) &&
	    stat("/etc", &folder) == 0 && only_root_writes(&folder);
	struct input in;
	bool whole = !input_from_fd(&in, fd, HOSTS_TEXT_MAX) ||
	    (in.size <= HOSTS_TEXT_MAX && hosts_parse(hosts, in.text));

	free(in.text);
	if (!trusted && hosts->count > 0) {
		log_warnx("the names in %s open nothing, because not only root "
			  "can change it; list their addresses",
		    _PATH_HOSTS);
		memset(hosts, 0, sizeof(*hosts));
	} else if (!whole) {
		log_warnx(
		    "%s is past the limit of %d names or 16 MiB; list the "
		    "addresses of the rest",
		    _PATH_HOSTS, HOSTS_MAX);
	}
}

bool
hosts_define(const struct plan_hosts *hosts, const struct name *name)
{
	for (size_t i = 0; i < hosts->count; i++) {
		if (name_compare(&hosts->entries[i].name, name) == 0)
			return true;
	}
	return false;
}

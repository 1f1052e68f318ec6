#include <sys/socket.h>
#include <sys/un.h>

#include <stdlib.h>
#include <unistd.h>

#include "common/role.h"
#include "monitor/notify.h"

static struct event *watchdog;
static uint64_t watchdog_ms;

static void
notify(const char *state)
{
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	size_t len = path != NULL ? strlen(path) : 0;
	int fd;

	if (len == 0 || len >= sizeof(name.sun_path))
		return;
	memcpy(name.sun_path, path, len);
	if (path[0] == '@')
		name.sun_path[0] = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (sendto(fd, state, strlen(state), 0, (struct sockaddr *)&name,
		offsetof(struct sockaddr_un, sun_path) + len) == -1)
		log_warn("cannot notify systemd");
	close(fd);
}

static void
on_watchdog(int fd, short what, void *arg)
{
	notify("WATCHDOG=1");
	role_timer_set(watchdog, watchdog_ms / 3);
}

void
notify_ready(void)
{
	const char *usec = getenv("WATCHDOG_USEC");

	notify("READY=1");
	if (usec != NULL &&
	    (watchdog_ms = strtoull(usec, NULL, 10) / 1000) > 0) {
		watchdog = role_timer(on_watchdog, NULL);
		on_watchdog(-1, 0, NULL);
	}
}

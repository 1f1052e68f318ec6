/*
 * picket run. This process executes the monitor in its own place, so that the
 * monitor is the main process of the systemd service.
 */
#include "cli/command.h"
#include "common/spawn.h"

int
run_main(struct options *o)
{
	char *const no_command[] = { NULL };

	if (o->compiler.plan->report.fail_on_violation)
		log_warnx(
		    "--fail-on-violation cannot fail a job under run; have its last step test \"violations\" in picket report --format json");
	spawn_here(&(struct spawn){ .name = "monitor",
	    .parent = -1,
	    .plan = o->sealed_plan,
	    .jail = -1,
	    .state = -1,
	    .cgroup = -1,
	    .args = no_command });
}

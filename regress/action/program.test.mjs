import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../action/program.mjs";

test("a program gets its arguments as they are, and none of the job's environment", async () => {
	process.env.SECRET = "a";
	assert.equal(await run(["/bin/echo", "$(id); *"]), "$(id); *\n");
	assert.doesNotMatch(await run(["/usr/bin/env"]), /SECRET/);
});

test("a failure carries its cause", async () => {
	await assert.rejects(
		run(["/bin/sh", "-c", "echo why >&2; exit 3"]),
		/status 3\.\nwhy/,
	);
	await assert.rejects(run(["/no/such"]), /could not be run.*ENOENT/);
});

test("a deadline ends one that ignores SIGTERM", async () => {
	await assert.rejects(
		run(["/bin/sh", "-c", "trap '' TERM; exec sleep 600"], {
			seconds: 0.1,
		}),
		/did not finish in 0.1 seconds/,
	);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkMachine } from "../../action/machine.mjs";

const GOOD = {
	platform: "linux",
	arch: "x64",
	inContainer: false,
	hasSystemd: true,
	guarded: false,
};

test("x64 and arm64 are accepted, if the machine is disposable", () => {
	checkMachine(GOOD, true);
	checkMachine({ ...GOOD, arch: "arm64" }, true);
	assert.throws(() => checkMachine(GOOD, false), /ephemeral: true/);
});

test("any other machine is told why not, before it is asked for ephemeral", () => {
	/** @type {[Partial<typeof GOOD>, RegExp][]} */
	const cases = [
		[{ platform: "darwin", hasSystemd: false }, /not macOS.*enabled:/],
		[{ platform: "win32", hasSystemd: false }, /not Windows/],
		[{ arch: "arm" }, /not on arm\./],
		[{ inContainer: true, hasSystemd: false }, /in a container/],
		[{ hasSystemd: false }, /systemd.*picket exec/],
	];

	for (const [difference, message] of cases)
		assert.throws(
			() => checkMachine({ ...GOOD, ...difference }, false),
			message,
		);
});

// Checks that this is a machine that the Action can and may lock down.
import { existsSync, readdirSync } from "node:fs";
import { Failure } from "./runner.mjs";
import { STATE_FOLDER } from "./paths.mjs";

/**
 * @typedef {object} Machine
 * @property {string} platform
 * @property {string} arch
 * @property {boolean} inContainer
 * @property {boolean} hasSystemd
 * @property {boolean} guarded
 */

/** @returns {Machine} */
export function inspectMachine() {
	return {
		platform: process.platform,
		arch: process.arch,
		// The runner mounts its Node at /__e in a job's container.
		inContainer:
			process.execPath.startsWith("/__e/") ||
			existsSync("/.dockerenv") ||
			existsSync("/run/.containerenv"),
		hasSystemd: existsSync("/run/systemd/system"),
		guarded:
			existsSync(STATE_FOLDER) &&
			readdirSync(STATE_FOLDER).some((id) =>
				existsSync(`${STATE_FOLDER}/${id}/ready.json`),
			),
	};
}

/**
 * @param {Machine} machine
 * @param {boolean} disposable
 */
export function checkMachine(machine, disposable) {
	const system = { darwin: "macOS", win32: "Windows" }[machine.platform];

	if (machine.platform !== "linux") {
		throw new Failure(
			`Picket guards Linux only, not ` +
				`${system ?? machine.platform}. In a matrix, write ` +
				"enabled: ${{ runner.os == 'Linux' }}",
		);
	}
	if (machine.arch !== "x64" && machine.arch !== "arm64")
		throw new Failure(
			`Picket runs on x64 and arm64, not on ${machine.arch}.`,
		);
	if (machine.inContainer) {
		throw new Failure(
			"Picket cannot guard a job that runs in a container. " +
				'Remove "container:", and run the job on a virtual machine.',
		);
	}
	if (!machine.hasSystemd) {
		throw new Failure(
			"The Action needs a machine that systemd booted. " +
				'Elsewhere, guard a command with "picket exec".',
		);
	}
	if (!disposable) {
		throw new Failure(
			"This is not a GitHub-hosted runner, and Picket locks " +
				"a machine until it reboots. If this one serves a single job, write " +
				'"ephemeral: true".',
		);
	}
	if (machine.guarded) {
		throw new Failure(
			"Picket guards this machine already, until it " +
				"reboots. Use the Action once in a job, and each machine for one job.",
		);
	}
}

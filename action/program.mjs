// Runs programs by their full path, without a shell, and with a deadline.
import { spawn } from "node:child_process";
import { Failure } from "./runner.mjs";

const ENVIRONMENT = {
	LC_ALL: "C.UTF-8",
	PATH: "/usr/sbin:/usr/bin:/sbin:/bin",
};
const SECONDS = 30;
const GRACE_SECONDS = 5;

/**
 * @typedef {object} Options
 * @property {number} [seconds]
 * @property {string} [cwd]
 * @property {Record<string, string>} [env]
 */

export class ProgramFailure extends Failure {
	/**
	 * @param {string} what
	 * @param {string} errors what it wrote to standard error
	 */
	constructor(what, errors) {
		super(`${what}\n${errors}`.trimEnd());
		this.errors = errors;
	}
}

/**
 * Resolves to its output if it succeeds.
 * @param {string[]} command
 * @param {Options} [options]
 * @param {string} [name]
 * @returns {Promise<string>}
 */
export function run(command, options = {}, name = command[0]) {
	const [file = "", ...args] = command;
	const { seconds = SECONDS, cwd = "/" } = options;
	const child = spawn(file, args, {
		cwd,
		env: { ...ENVIRONMENT, ...options.env },
		stdio: ["ignore", "pipe", "pipe"],
	});
	let output = "",
		errors = "";

	child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
	child.stderr.setEncoding("utf8").on("data", (text) => (errors += text));
	return new Promise((resolve, reject) => {
		/** @param {string} how */
		const fail = (how) => {
			clearTimeout(timer);
			reject(new ProgramFailure(`${name} ${how}.`, errors));
		};
		// The child may be root's, which we cannot kill, so stop waiting for it
		// too.
		const timer = setTimeout(() => {
			fail(`did not finish in ${seconds} seconds`);
			child.kill("SIGKILL");
			child.stdout.destroy();
			child.stderr.destroy();
			child.unref();
		}, seconds * 1000);

		child.on("error", (error) =>
			fail(`could not be run: ${error.message}`),
		);
		child.on("close", (status, signal) => {
			if (status !== 0)
				return fail(`ended with ${signal ?? `status ${status}`}`);
			clearTimeout(timer);
			resolve(output);
		});
	});
}

/**
 * Runs a command through sudo. timeout(1) enforces the deadline, because only
 * root can kill root's process.
 * @param {string[]} command
 * @param {Options} [options]
 */
export function runAsRoot(command, { seconds = SECONDS, env = {} } = {}) {
	const settings = Object.entries(env).map((pair) => pair.join("="));

	return run(
		[
			"/usr/bin/sudo",
			"--non-interactive",
			"/usr/bin/env",
			...settings,
			"/usr/bin/timeout",
			"--verbose",
			`--kill-after=${GRACE_SECONDS}`,
			String(seconds),
			...command,
		],
		{ seconds: seconds + 2 * GRACE_SECONDS },
		`sudo ${command[0]}`,
	);
}

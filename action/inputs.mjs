// Turns the step's inputs into picket's command line. picket itself validates
// the values.
import { createHash } from "node:crypto";
import { platformArgs } from "./platform.mjs";
import { Failure, log } from "./runner.mjs";

/**
 * @typedef {Record<string, string | undefined>} Environment
 * @typedef {Record<string, string>} Inputs those that are not blank
 *
 * @typedef {object} Request
 * @property {string[]} args for render-plan and run
 * @property {Record<string, string>} files the files that the args name
 * @property {string[]} packages
 * @property {boolean} ephemeral
 * @property {boolean} failOnViolation
 */

const PACKAGES_MAX = 256;

/** @type {Record<string, string>} */
const VALUES = {
	mode: "--mode",
	"egress-policy": "--mode",
	invocation_id: "--id",
	container_policy: "--container-policy",
	sudo_policy: "--sudo-policy",
	platform_profile: "--profile",
	wildcard_budget: "--wildcard-budget",
	name_check: "--name-check",
};
/** @type {Record<string, string>} */
const SWITCHES = {
	disable_broad_github_domains: "--disable-broad-github-domains",
	allow_github_artifacts: "--allow-github-artifacts",
};
/**
 * Each of these is written to a file named after the input, so that picket's
 * error messages name the input.
 * @type {Record<string, string>}
 */
const TEXTS = {
	allowlist: "--allowlist",
	"allowed-endpoints": "--endpoints",
	policy: "--policy",
	config: "--config",
};
const OPTIONS = { ...VALUES, ...SWITCHES, ...TEXTS };

export const NAMES = [
	...Object.keys(OPTIONS),
	"apt_packages",
	"enabled",
	"ephemeral",
	"fail_on_violation",
	"sandbox",
	"start",
];

/**
 * The inputs of harden-runner that Picket lacks, each with advice.
 * @type {Record<string, string>}
 */
const HARDEN_RUNNER = {
	"disable-sudo": "sudo goes unless sudo_policy is unsafe_preserve",
	"disable-sudo-and-containers":
		"both go unless sudo_policy or " +
		"container_policy is unsafe_preserve",
	"disable-telemetry": "Picket sends none",
	"disable-file-monitoring": "Picket monitors no files",
	"deploy-on-self-hosted-vm": "write ephemeral: true",
	"api-key": "Picket calls no API",
	"use-policy-store": "list the hosts in allowlist",
};

/**
 * Returns the Levenshtein distance. picket has a similar function for its
 * options, in common/policy/spelling.c, which cannot be used here: inputs are
 * checked before the bundle is, and also with "enabled: false" on macOS and
 * Windows, where picket cannot run.
 * @param {string} a
 * @param {string} b
 */
function distance(a, b) {
	let row = [...Array(b.length + 1).keys()];

	for (const [i, letter] of [...a].entries()) {
		let left = i + 1;

		row = row.map((above, j) =>
			j === 0
				? left
				: (left = Math.min(
						above + 1,
						left + 1,
						Number(row[j - 1]) + Number(letter !== b[j - 1]),
					)),
		);
	}
	return Number(row.at(-1));
}

/**
 * Returns the input of which this name is probably a misspelling, if any.
 * @param {string} name
 * @param {string[]} names
 */
function closestInput(name, names) {
	/** @param {string} word */
	const letters = (word) => [...word].sort().join("");

	return names
		.toSorted((a, b) => distance(name, a) - distance(name, b))
		.find(
			(meant) =>
				distance(name, meant) <= Math.max(1, meant.length / 3) ||
				letters(name) === letters(meant),
		);
}

/**
 * @param {string} name
 * @param {string[]} names
 */
function describeUnknown(name, names) {
	const meant = closestInput(name, names);
	const guess = meant === undefined ? "." : `; did you mean "${meant}"?`;

	if (Object.hasOwn(HARDEN_RUNNER, name))
		return `Remove harden-runner's input "${name}": ${HARDEN_RUNNER[name]}.`;
	return (
		`There is no input "${name}"${guess} If it is the job's env that sets ` +
		`INPUT_${name.toUpperCase()}, set that to "" in this step's env.`
	);
}

/**
 * The runner passes inputs as INPUT_ variables, which the job's env may also
 * set, and only the name can tell the two apart. A name is taken to be the
 * job's if it has no hyphen and resembles no input.
 * @param {string} name
 */
function isJobVariable(name) {
	return !name.includes("-") && closestInput(name, NAMES) === undefined;
}

/**
 * Returns the environment without the job's own INPUT_ variables.
 * @param {Environment} env
 * @returns {Environment}
 */
export function withoutJobVariables(env) {
	return Object.fromEntries(
		Object.entries(env).filter(([key, value]) => {
			const name = key.slice("INPUT_".length).toLowerCase();

			if (!key.startsWith("INPUT_") || !isJobVariable(name)) return true;
			if (value) log(`Ignoring ${key}: there is no input "${name}".`);
			return false;
		}),
	);
}

/**
 * Returns the inputs that are not blank, and throws for an unknown one. The
 * runner only warns about an input that action.yml lacks, and passes it on.
 * @param {Environment} env
 * @param {string[]} [names]
 * @returns {Inputs}
 */
export function readInputs(env, names = NAMES) {
	const given = Object.entries(env).flatMap(([key, value = ""]) => {
		const name = key.slice("INPUT_".length).toLowerCase();

		if (!key.startsWith("INPUT_") || value.trim() === "") return [];
		// A multi-line input is not trimmed, so that line numbers stay right.
		const isText =
			Object.hasOwn(TEXTS, name) || name === "run" || name === "env";

		return [{ name, value: isText ? value : value.trim() }];
	});
	const unknown = given.filter(({ name }) => !names.includes(name));

	if (unknown.length > 0)
		throw new Failure(
			unknown.map(({ name }) => describeUnknown(name, names)).join("\n"),
		);
	return Object.fromEntries(given.map(({ name, value }) => [name, value]));
}

/**
 * Returns the input's value, which must be one of the choices. The first choice
 * is the default.
 * @param {Inputs} inputs
 * @param {string} name
 * @param {string[]} choices
 */
export function choice(inputs, name, choices) {
	const value = inputs[name] ?? choices[0] ?? "";

	if (!choices.includes(value.toLowerCase())) {
		throw new Failure(
			`${name} "${value.slice(0, 64)}": write ${choices.join(" or ")}.`,
		);
	}
	return value.toLowerCase();
}

/**
 * @param {Inputs} inputs
 * @param {string} name
 */
export function isSet(inputs, name) {
	return choice(inputs, name, ["false", "true"]) === "true";
}

/**
 * Returns a digest of each input. Only digests are saved between stages,
 * because an input may contain a secret.
 * @param {Inputs} inputs
 * @returns {Record<string, string>}
 */
export function digests(inputs) {
	return Object.fromEntries(
		Object.entries(inputs).map(([name, value]) => [
			name,
			createHash("sha256").update(value).digest("hex"),
		]),
	);
}

/**
 * @param {Record<string, string>} before digests
 * @param {Inputs} inputs
 */
export function checkUnchanged(before, inputs) {
	const now = digests(inputs);
	const changed = NAMES.filter((name) => before[name] !== now[name]);

	if (changed.length > 0) {
		throw new Failure(
			`These inputs changed after Picket's pre hook read ` +
				`them: ${changed.join(", ")}. That hook runs before every step, so ` +
				`write "start: main" to use what an earlier step makes.`,
		);
	}
}

/** @param {Inputs} inputs */
function checkConflicts(inputs) {
	const { mode, "egress-policy": egress, config } = inputs;
	const alsoGiven = Object.keys(OPTIONS).filter(
		(name) => name !== "config" && name in inputs,
	);
	const blockOnly = ["container_policy", "sudo_policy"].filter(
		(name) => name in inputs,
	);

	if (config !== undefined && alsoGiven.length > 0) {
		throw new Failure(
			`config holds the whole policy; leave out ${alsoGiven.join(", ")}.`,
		);
	}
	if (mode !== undefined && egress !== undefined && mode !== egress)
		throw new Failure("mode and egress-policy disagree; keep one of them.");
	if (isSet(inputs, "allow_github_artifacts"))
		blockOnly.push("allow_github_artifacts");
	if ((mode ?? egress) === "audit" && blockOnly.length > 0) {
		throw new Failure(
			`Audit mode blocks nothing and takes nothing away; ` +
				`leave out ${blockOnly.join(", ")}.`,
		);
	}
}

/**
 * Accepts the names that Debian's policy allows, except with a final "-", which
 * tells apt to remove the package.
 * @param {string} text
 */
function readPackages(text) {
	const names = text
		.replace(/(^|\s)#.*/g, "")
		.split(/[\s,]+/)
		.filter(Boolean);
	const bad = names.find(
		(name) =>
			name.length > 128 || !/^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$/.test(name),
	);

	if (bad !== undefined) {
		throw new Failure(
			`apt_packages "${bad.slice(0, 64)}": write package ` +
				`names only, without versions, paths or options.`,
		);
	}
	if (names.length > PACKAGES_MAX)
		throw new Failure(
			`apt_packages: past the limit of ${PACKAGES_MAX} names.`,
		);
	return names;
}

/**
 * Fills in the defaults, and translates the other spellings of a value.
 * @param {Inputs} inputs
 * @param {Environment} env
 * @returns {Inputs}
 */
function withDefaults(inputs, env) {
	const { config, name_check: check } = inputs;
	const { GITHUB_RUN_ID: run = 0, GITHUB_RUN_ATTEMPT: attempt = 0 } = env;

	if (config !== undefined) return { config };
	return {
		invocation_id: `fence-${run}-${attempt}`,
		...inputs,
		// Some YAML tools write on and off as booleans.
		...(check === "true" && { name_check: "on" }),
		...(check === "false" && { name_check: "off" }),
	};
}

/**
 * @param {Inputs} inputs
 * @param {Environment} env
 * @returns {Request}
 */
export function makeRequest(inputs, env) {
	/** @type {Request} */
	const request = {
		args: [],
		files: {},
		packages: readPackages(inputs.apt_packages ?? ""),
		ephemeral: isSet(inputs, "ephemeral"),
		failOnViolation: isSet(inputs, "fail_on_violation"),
	};

	checkConflicts(inputs);
	if (isSet(inputs, "sandbox")) request.args.push("--sandbox");
	for (const [name, value] of Object.entries(withDefaults(inputs, env))) {
		if (name in TEXTS) {
			const file = name === "policy" ? "policy.fence" : name;

			request.files[file] = value;
			request.args.push(`${TEXTS[name]}=${file}`);
		} else if (name in VALUES && name !== "platform_profile") {
			request.args.push(`${VALUES[name]}=${value}`);
		} else if (name in SWITCHES && isSet(inputs, name)) {
			request.args.push(`${SWITCHES[name]}`);
		}
	}
	request.args.push(...platformArgs(env, inputs));
	return request;
}

/**
 * Replaces each option in one of picket's messages with the name of its input.
 * @param {string} message
 * @param {Inputs} inputs
 */
export function withInputNames(message, inputs) {
	return message.replace(/(?<![\w"-])--[a-z-]+/g, (option) => {
		const names = Object.entries(OPTIONS).flatMap(([name, its]) =>
			its === option ? [name] : [],
		);

		return names.find((name) => name in inputs) ?? names[0] ?? option;
	});
}

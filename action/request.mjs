// Turns the step's inputs into picket's command line. picket itself validates
// the values.
import { translate } from "./harden-runner.mjs";
import {
	InputFailure,
	isSet,
	OPTIONS,
	SWITCHES,
	TEXTS,
	VALUES,
} from "./inputs.mjs";
import { platformArgs } from "./platform.mjs";

/**
 * @typedef {import("./inputs.mjs").Environment} Environment
 * @typedef {import("./inputs.mjs").Inputs} Inputs
 *
 * @typedef {object} Request
 * @property {string[]} args for render-plan and run
 * @property {Record<string, Buffer | string>} files the files that the args
 *     name; the caller reads allowlist_file, and adds it
 * @property {string[]} packages
 * @property {boolean} ephemeral
 * @property {boolean} failOnViolation
 */

const PACKAGES_MAX = 256;

/**
 * @param {Inputs} given
 * @param {Inputs} inputs the same, translated
 */
function checkConfigAlone(given, inputs) {
	const beside = [...Object.keys(OPTIONS), "egress-policy"].filter(
		(name) => name !== "config" && name in given,
	);

	if (beside.length === 0 && inputs.sudo_policy !== undefined)
		beside.push("harden-runner's inputs for sudo");
	if (given.config !== undefined && beside.length > 0) {
		throw new InputFailure(
			`config holds the whole policy; leave out ${beside.join(", ")}.`,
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
		throw new InputFailure(
			`apt_packages "${bad.slice(0, 64)}": write package ` +
				`names only, without versions, paths or options.`,
		);
	}
	if (names.length > PACKAGES_MAX)
		throw new InputFailure(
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
 * @param {Inputs} given
 * @param {Environment} env
 * @returns {Request}
 */
export function makeRequest(given, env) {
	const inputs = translate(given);
	/** @type {Request} */
	const request = {
		args: [],
		files: {},
		packages: readPackages(inputs.apt_packages ?? ""),
		ephemeral: isSet(inputs, "ephemeral"),
		failOnViolation: isSet(inputs, "fail_on_violation"),
	};

	checkConfigAlone(given, inputs);
	if (isSet(inputs, "sandbox")) request.args.push("--sandbox");
	for (const [name, value] of Object.entries(withDefaults(inputs, env))) {
		if (name in TEXTS) {
			const file = name === "policy" ? "policy.fence" : name;

			request.files[file] = value;
			request.args.push(`${TEXTS[name]}=${file}`);
		} else if (name === "allowlist_file") {
			request.args.push(`${OPTIONS[name]}=${name}`);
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
 * Rewrites one of picket's messages in the workflow's terms: an option becomes
 * the name of its input, and the copy of allowlist_file becomes its path.
 * @param {string} message
 * @param {Inputs} inputs
 */
export function withInputNames(message, inputs) {
	const options = Object.entries({ ...OPTIONS, "egress-policy": "--mode" });

	return message
		.replace(/(?<![\w"-])--[a-z-]+/g, (option) => {
			const names = options.flatMap(([name, its]) =>
				its === option ? [name] : [],
			);

			return names.find((name) => name in inputs) ?? names[0] ?? option;
		})
		.replace(
			/(?<=^(?:picket: )?)allowlist_file(?=:)/gm,
			(name) => inputs[name] ?? name,
		);
}

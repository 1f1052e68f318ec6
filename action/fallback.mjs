// Guards the machine after a failed start in block mode. The runner still runs
// other actions' pre hooks and always() steps, and no action can stop them.
import { says } from "./inputs.mjs";
import { checkMachine, inspectMachine } from "./machine.mjs";
import { isHosted } from "./platform.mjs";
import { makeRequest } from "./request.mjs";
import { log, messageOf } from "./runner.mjs";
import { startService } from "./service.mjs";

/**
 * @typedef {import("./inputs.mjs").Environment} Environment
 * @typedef {import("./inputs.mjs").Inputs} Inputs
 */

const KEEP = "unsafe_preserve";

/**
 * The lockdowns to try, from the strongest. One is refused if, for example, a
 * service container is running or a sudoers file is broken.
 * @type {{ inputs: Inputs, outcome: string }[]}
 */
const LOCKDOWNS = [
	{ inputs: {}, outcome: "sudo and Docker are gone" },
	{
		inputs: { container_policy: KEEP },
		outcome: "sudo is gone, but Docker had to stay and can remove Picket",
	},
	{
		inputs: { sudo_policy: KEEP },
		outcome: "Docker is gone, but sudo had to stay and can remove Picket",
	},
	{
		inputs: { container_policy: KEEP, sudo_policy: KEEP },
		outcome: "sudo and Docker had to stay, and can remove Picket",
	},
];

/**
 * Returns whether the machine may stay locked, going by inputs that may be
 * malformed.
 * @param {Inputs} inputs
 * @param {Environment} env
 */
export function mayLock(inputs, env) {
	return (
		isHosted(env) ||
		("ephemeral" in inputs
			? says(inputs, "ephemeral", "true")
			: says(inputs, "deploy-on-self-hosted-vm", "true"))
	);
}

/**
 * Returns the only part of the refused inputs that still applies. A mistake
 * elsewhere must not open the hosts that this one closes.
 * @param {Inputs} inputs
 * @returns {Inputs}
 */
export function narrowing(inputs) {
	const name = "disable_broad_github_domains";
	const isGiven =
		(name in inputs && !says(inputs, name, "false")) ||
		new RegExp(`"${name}"\\s*:(?!\\s*false)`).test(inputs.config ?? "");

	return isGiven ? { [name]: "true" } : {};
}

/**
 * Starts Picket with the platform's profile alone. Returns the service, if one
 * started, and a sentence on how the rest of the job is guarded.
 * @param {Inputs} inputs
 * @param {() => Promise<string[]>} toProtect
 * @returns {Promise<{ service?: import("./runner.mjs").Service, outcome: string }>}
 */
export async function startFallback(inputs, toProtect) {
	const machine = inspectMachine();
	const unguarded = { outcome: "Whatever still runs is not guarded." };

	if (machine.guarded)
		return { outcome: "The earlier guard stays as it is." };
	try {
		checkMachine(machine, mayLock(inputs, process.env));
	} catch {
		return unguarded;
	}
	const faults = new Set();

	for (const lockdown of LOCKDOWNS) {
		const request = makeRequest(
			{ ...narrowing(inputs), ...lockdown.inputs },
			process.env,
		);

		// picket refuses a policy that cuts the runner off from its proxy.
		request.args.push("--allow-runner-proxy");
		try {
			const { service } = await startService(request, toProtect);

			return {
				service,
				outcome:
					"Whatever still runs can reach only what the runner " +
					`needs; ${lockdown.outcome}.`,
			};
		} catch (error) {
			const fault = messageOf(error);

			if (!faults.has(fault))
				log(`A fallback guard did not start: ${fault}`);
			faults.add(fault);
		}
	}
	return unguarded;
}

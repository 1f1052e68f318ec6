// The pre and main stages. One of them starts Picket, as the input "start"
// says.
import { isAbsolute, join, relative } from "node:path";
import * as act from "./act.mjs";
import { readManifest } from "./bundle.mjs";
import {
	checkUnchanged,
	choice,
	digests,
	withInputNames,
	makeRequest,
	readInputs,
	withoutJobVariables,
} from "./inputs.mjs";
import { checkMachine, inspectMachine } from "./machine.mjs";
import { ROOT } from "./paths.mjs";
import { isHosted } from "./platform.mjs";
import { Failure, loadState, messageOf, saveState, log } from "./runner.mjs";
import { startService } from "./service.mjs";

/** @typedef {import("./inputs.mjs").Inputs} Inputs */

/**
 * Returns the paths that the job must not change before post. They include
 * action.yml, which the runner reads again.
 */
function actionPaths() {
	const isWorkspace =
		relative(ROOT, process.env.GITHUB_WORKSPACE ?? "/") === "";

	return isWorkspace
		? [join(ROOT, "action.yml"), join(ROOT, "action")]
		: [ROOT];
}

/** argv0 is the runner's own path to Node, which may lead through links. */
function nodePath() {
	return isAbsolute(process.argv0) ? process.argv0 : process.execPath;
}

/**
 * @param {Inputs} inputs
 * @param {boolean} protectLater
 */
async function startGuard(inputs, protectLater) {
	const request = makeRequest(inputs, process.env);

	readManifest(ROOT); // The source tree is refused on any machine.
	checkMachine(inspectMachine(), isHosted(process.env) || request.ephemeral);
	if (protectLater) act.checkLayout();
	const { plan, service } = await startService(request, async () => [
		nodePath(),
		...(protectLater ? [await act.prepare()] : actionPaths()),
	]);

	saveState({
		status: "started",
		inputs: digests(inputs),
		service,
		failOnViolation: request.failOnViolation,
		protectLater,
	});
	for (const { destination, message } of plan.warnings)
		log(`Note on ${destination}: ${message}`);
	log(
		`Picket is ready: mode ${plan.mode}, profile ${plan.profile}, ` +
			`rules ${plan.rules.length}.`,
	);
}

/** @param {"pre" | "main"} stage */
async function start(stage) {
	// If we are killed from here on, the later stages fail too.
	saveState({ status: "failed" });
	const inputs = readInputs(withoutJobVariables(process.env));
	const wanted = choice(inputs, "start", ["pre", "main"]);

	if (stage === "pre" && wanted === "main")
		return saveState({ status: "deferred" });
	if (choice(inputs, "enabled", ["true", "false"]) === "false") {
		saveState({ status: "disabled", inputs: digests(inputs) });
		return log("Picket is not enabled, so this job is not guarded.");
	}
	try {
		await startGuard(inputs, stage === "pre" && process.env.ACT === "true");
	} catch (error) {
		const cause = withInputNames(messageOf(error), inputs);

		throw new Failure(`Picket did not start.\n${cause}`);
	}
}

export function pre() {
	return start("pre");
}

export async function main() {
	const state = loadState();

	if (state === undefined || state.status === "deferred")
		return start("main");
	if (state.status === "failed")
		throw new Failure("Picket did not start; its pre hook says why.");
	if (state.protectLater) act.protect();
	checkUnchanged(
		state.inputs ?? {},
		readInputs(withoutJobVariables(process.env)),
	);
	if (state.status === "started")
		log("Picket has guarded this job since its pre hook.");
}

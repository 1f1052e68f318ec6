// The pre and main stages: which of them starts Picket.
import { isAbsolute, join, relative } from "node:path";
import * as act from "./act.mjs";
import { readManifest } from "./bundle.mjs";
import {
	checkUnchanged,
	choice,
	digests,
	inInputTerms,
	isHosted,
	makeRequest,
	readInputs,
	withoutJobs,
} from "./inputs.mjs";
import { checkMachine, surveyMachine } from "./machine.mjs";
import { ROOT } from "./places.mjs";
import { Failure, loadState, messageOf, saveState, say } from "./runner.mjs";
import { startService } from "./service.mjs";

/** @typedef {import("./inputs.mjs").Inputs} Inputs */

/** The runner reads action.yml again before post, so that counts too. */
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
async function guard(inputs, protectLater) {
	const request = makeRequest(inputs, process.env);

	readManifest(ROOT); // The source tree is refused on any machine.
	checkMachine(surveyMachine(), isHosted(process.env) || request.ephemeral);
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
		say(`Note on ${destination}: ${message}`);
	say(
		`Picket is ready: mode ${plan.mode}, profile ${plan.profile}, ` +
			`rules ${plan.rules.length}.`,
	);
}

/** @param {"pre" | "main"} stage */
async function start(stage) {
	// If we are killed from here on, the later stages fail too.
	saveState({ status: "failed" });
	const inputs = readInputs(withoutJobs(process.env));
	const wanted = choice(inputs, "start", ["pre", "main"]);

	if (stage === "pre" && wanted === "main")
		return saveState({ status: "deferred" });
	if (choice(inputs, "enabled", ["true", "false"]) === "false") {
		saveState({ status: "disabled", inputs: digests(inputs) });
		return say("Picket is not enabled, so this job is not guarded.");
	}
	try {
		await guard(inputs, stage === "pre" && process.env.ACT === "true");
	} catch (error) {
		const cause = inInputTerms(messageOf(error), inputs);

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
	checkUnchanged(state.inputs ?? {}, readInputs(withoutJobs(process.env)));
	if (state.status === "started")
		say("Picket has guarded this job since its pre hook.");
}

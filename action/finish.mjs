// The post stage publishes the report and decides whether the job fails. It
// reads no input, because a step could have changed one, and it unlocks
// nothing.
import { collect, serviceLog } from "./evidence.mjs";
import { COPY, PICKET } from "./paths.mjs";
import { run } from "./program.mjs";
import {
	annotate,
	appendTo,
	Failure,
	loadState,
	messageOf,
	relayAnnotations,
	log,
} from "./runner.mjs";

/** @typedef {import("./evidence.mjs").Evidence} Evidence */

/** @type {Record<string, (output: string) => void>} */
const PUBLISHERS = {
	text: log,
	annotations: relayAnnotations,
	record: (line) => log(`FENCE_REPORT_JSON=${line}`),
	markdown: (page) => appendTo("GITHUB_STEP_SUMMARY", page),
};

/**
 * Shows the report in each format, and returns the errors. A failure in one
 * format does not stop the others.
 * @param {Evidence} evidence
 * @param {boolean} onlyWarns turns errors among the annotations into warnings
 */
async function publish({ fd, report, stale }, onlyWarns) {
	// Stale evidence is shown only as text, so that neither Fence's report line
	// nor the summary calls the job healthy.
	const showAll = stale === undefined || report.result === "critical";
	// Each picket opens the file again through /proc, because readers of one
	// descriptor would share its offset.
	const file = `/proc/${process.pid}/fd/${fd}`;
	const command = [`${COPY}/${PICKET}`, "report", file, "--format"];
	const renderings = Object.entries(PUBLISHERS)
		.filter(([format]) => showAll || format === "text")
		.map(([format, show]) => ({
			show,
			output: run([...command, format]).then((text) =>
				onlyWarns && format === "annotations"
					? text.replace(/^::error/gm, "::warning")
					: text,
			),
		}));
	const faults = [];

	await Promise.allSettled(renderings.map(({ output }) => output));
	for (const { show, output } of renderings) {
		try {
			show(await output);
		} catch (error) {
			faults.push(`Part of the report is missing: ${messageOf(error)}`);
		}
	}
	return faults;
}

/**
 * Returns the reasons to fail the job.
 * @param {Omit<Evidence, "fd">} evidence
 * @param {boolean} failOnViolation
 */
export function failureReasons({ report, stale }, failOnViolation) {
	const reasons = [];

	if (report.result === "critical") {
		reasons.push(
			"The guard did not stay whole: " +
				`${report.warnings.critical_codes.join(", ")}. See the findings above.`,
		);
	}
	if (stale !== undefined) {
		reasons.push(
			`The evidence is stale, as ${stale}. It does not cover the ` +
				`end of the job.\n${serviceLog()}`,
		);
	}
	if (failOnViolation && report.violations > 0) {
		reasons.push(
			"The job tried what its policy does not allow, and " +
				"fail_on_violation is set. See the table above.",
		);
	}
	return reasons;
}

/** @param {import("./runner.mjs").State | undefined} state */
async function finish(state) {
	if (state?.service === undefined)
		throw new Failure("There is no evidence, as Picket did not start.");
	const evidence = await collect(state.service);

	if (evidence.stale !== undefined)
		log("This is the last report, and it is stale.");
	const reasons = [
		...(await publish(evidence, state.onlyWarns === true)),
		...failureReasons(evidence, state.failOnViolation === true),
	];

	if (state.status === "failed") {
		reasons.push(
			"Picket did not start as this step asks. The report is from a " +
				"fallback guard, which did not use the step's allowlist.",
		);
	}
	if (reasons.length > 0) throw new Failure(reasons.join("\n"));
}

export async function post() {
	const state = loadState();

	if (state?.status === "deferred" || state?.status === "off") return;
	try {
		await finish(state);
	} catch (error) {
		if (!state?.onlyWarns) throw error;
		annotate("warning", messageOf(error));
	}
}

// The post stage. It reads no input, which a step could have changed by now,
// and it unlocks nothing.
import { collect, serviceLog } from "./evidence.mjs";
import { COPY, PICKET } from "./places.mjs";
import { run } from "./program.mjs";
import { appendTo, Failure, loadState, messageOf, relay, say } from "./runner.mjs";

/** @typedef {import("./evidence.mjs").Evidence} Evidence */

/** @type {Record<string, (output: string) => void>} */
const PUBLISHERS = {
	text: say,
	annotations: relay,
	record: (line) => say(`FENCE_REPORT_JSON=${line}`),
	markdown: (page) => appendTo("GITHUB_STEP_SUMMARY", page),
};

/**
 * A format that fails does not keep back the others, or the verdict.
 * @param {Evidence} evidence
 */
async function publish({ fd, report, stale }) {
	// No record or summary may call a job healthy on stale evidence.
	const publishers = Object.entries(PUBLISHERS).filter(([format]) =>
		format === "text" || stale === undefined || report.result === "critical");
	const outputs = await Promise.allSettled(publishers.map(([format]) =>
		run([`${COPY}/${PICKET}`, "report", "--format", format, "/dev/stdin"],
			{ input: fd })));

	return outputs.flatMap((output, i) => {
		try {
			if (output.status === "rejected")
				throw output.reason;
			publishers[i]?.[1](output.value);
			return [];
		} catch (error) {
			return [`Part of the report is missing: ${messageOf(error)}`];
		}
	});
}

/**
 * Returns the reasons to fail the job.
 * @param {Omit<Evidence, "fd">} evidence
 * @param {boolean} failOnViolation
 */
export function judge({ report, stale }, failOnViolation) {
	const reasons = [];

	if (report.result === "critical") {
		reasons.push("The guard did not stay whole: " +
			`${report.warnings.critical_codes.join(", ")}. See the findings above.`);
	}
	if (stale !== undefined) {
		reasons.push(`The evidence is stale, as ${stale}. It does not cover the ` +
			`end of the job.\n${serviceLog()}`);
	}
	if (failOnViolation && report.violations > 0) {
		reasons.push("The job tried what its policy does not allow, and " +
			"fail_on_violation is set. See the table above.");
	}
	return reasons;
}

export async function post() {
	const state = loadState();

	if (state?.status === "deferred" || state?.status === "disabled")
		return;
	if (state?.service === undefined)
		throw new Failure("There is no evidence, as Picket did not start.");
	const evidence = await collect(state.service);

	if (evidence.stale !== undefined)
		say("This is the last report, and it is stale.");
	const reasons = [...await publish(evidence),
		...judge(evidence, state.failOnViolation === true)];

	if (reasons.length > 0)
		throw new Failure(reasons.join("\n"));
}

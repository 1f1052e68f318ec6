// Chooses the platform profile, which keeps the runner connected to GitHub.

/** @typedef {import("./inputs.mjs").Environment} Environment */

const FENCE_PROFILE = "github_hosted_workflow_bootstrap_v5";

/** @param {Environment} env */
export function isHosted(env) {
	return env.RUNNER_ENVIRONMENT === "github-hosted";
}

/**
 * Returns picket's options for the platform profile. Without inputs, they are a
 * whole policy: this runner's default profile, and nothing else.
 * @param {Environment} env
 * @param {{ platform_profile?: string, config?: string }} [inputs]
 */
export function platformArgs(env, inputs = {}) {
	const fallback = isHosted(env) ? "github-hosted" : "none";
	const { platform_profile: profile = fallback, config } = inputs;

	if (config !== undefined) return [`--default-profile=${fallback}`];
	return [
		`--profile=${profile === FENCE_PROFILE ? "github-hosted" : profile}`,
	];
}

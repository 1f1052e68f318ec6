import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";

const { env } = process;
const folder = resolve(import.meta.dirname, "../built");

rmSync(folder, { recursive: true });
execFileSync(
	"gh",
	["run", "download", env.GITHUB_RUN_ID, "--name=action", `--dir=${folder}`],
	{
		env: {
			...env,
			GH_REPO: env.GITHUB_REPOSITORY,
			GH_TOKEN: env.INPUT_TOKEN,
		},
		stdio: "inherit",
	},
);
appendFileSync(env.GITHUB_ENV, `BUILT=${folder}\n`);

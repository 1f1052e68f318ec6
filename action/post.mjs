import { post } from "./finish.mjs";
import { runStage } from "./runner.mjs";

await runStage(post);

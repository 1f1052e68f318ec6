import { runStage } from "./runner.mjs";
import { pre } from "./start.mjs";

await runStage(pre);

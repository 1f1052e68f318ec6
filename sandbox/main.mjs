import { runStage } from "../action/runner.mjs";
import { runStep } from "./step.mjs";

await runStage(runStep);

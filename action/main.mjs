import { runStage } from "./runner.mjs";
import { main } from "./start.mjs";

await runStage(main);
